"""A port on disk: its files, the manifest that says which are porter's, and a build for them."""
