# Python functions as tools. Their schemas come from their signatures, and they run only in the sandbox.
name: date_planner
description: Counts working days and finds deadlines exactly, with its own Python.
prompt: |
  You help plan deadlines. Use your tools for every date, since you miscount without them.
  They know weekends and not public holidays, so say that when it could matter.
async: false
tools:
  today: {callable: workdays.today}
  add_working_days: {callable: workdays.add_working_days}
files:
  workdays.py: |
    from datetime import date, timedelta


    def today() -> str:
        """Today's date and weekday, in the server's time zone."""
        return date.today().strftime("%A %Y-%m-%d")


    def add_working_days(start: str, days: int) -> str:
        """The date that many working days after start (YYYY-MM-DD). A negative number counts back."""
        day = date.fromisoformat(start)
        step = timedelta(days=1 if days > 0 else -1)
        for _ in range(abs(days)):
            day += step
            while day.weekday() > 4:
                day += step
        return day.strftime("%A %Y-%m-%d")
