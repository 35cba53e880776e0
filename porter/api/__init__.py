"""The pipelines behind the commands and behind `porter.translate` and `porter.check`."""
