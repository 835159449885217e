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
evals:
  - name: skips the weekend
    input: What is one working day after 2027-01-08? Answer with the date alone, as YYYY-MM-DD.
    expect:
      - {type: tool_called, tool: add_working_days, arguments: {start: "2027-01-08", days: 1}}
      - {type: exact, value: "2027-01-11"}
  - name: counts from today
    description: A stub fixes the date, so the answer is the same on any day.
    input: What is five working days from today? Give it as YYYY-MM-DD.
    stubs:
      - {tool: today, result: Monday 2027-03-01}
    expect: {type: contains, value: "2027-03-08"}
  - name: answers in JSON when asked
    input: 'Count two working days back from 2027-03-01. Answer only with JSON, like {"date": "YYYY-MM-DD"}.'
    expect:
      type: json_schema
      schema:
        type: object
        required: [date]
        properties:
          date: {const: "2027-02-25"}
