"""Writers of made-up explain text, and other helpers of the tests."""
