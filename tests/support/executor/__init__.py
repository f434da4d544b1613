"""Makes small plans, runs them over a few rows on simulated processes, and writes them as explain text.

`python -m tests.support.executor [FOLDER]` holds the verifier's verdicts against the answers.
"""
