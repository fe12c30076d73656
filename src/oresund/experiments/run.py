"""The public `Run`. It is separate from `StoredRun` because its view depends on the report."""

from oresund.experiments.runs.run import StoredRun


class Run(StoredRun):
    """A run's folder, which can be opened during training. Jupyter shows a summary and a replay."""

    def _repr_html_(self) -> str:
        from oresund.experiments.report.notebook import summary  # imports Jinja2

        return summary(self)
