"""The wording that findings, plain words and views share."""
