"""The only scorer. Each dataset's `score.py` is these modules joined into one file.

So they import only the standard library, pyarrow and each other (as `from ... import name`), and
no two of them define the same top-level name.
"""
