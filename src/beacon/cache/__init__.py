"""A content-addressed cache of node outputs, independent of Kedro.

`ResultCache` decides which nodes must run. An `Artifact` holds the stored versions of one output.
"""
