"""The texts of the two prompts."""

from wellkept.core.config import ContextSettings
from wellkept.handle import Handle
from wellkept.interfaces import insights, interview
from wellkept.prompt.block import as_entry
from wellkept.prompt.fence import fence


def interview_prompt(mem: Handle) -> str:
    answers = interview.known(mem)
    numbered = list(enumerate(interview.QUESTIONS, 1))
    questions = "\n".join(f"{number}. {question.text}" for number, question in numbered)
    known = [
        f"{number}. {as_entry(answers[question.key].text)}" for number, question in numbered if question.key in answers
    ]
    return (
        "Interview me briefly, so that you know me in later sessions. Ask one question at a time, and wait for my "
        "answer. I may skip any. Save each answer with wellkept's remember tool, as one sentence in the first person "
        "that stands alone, with scope personal and type preference. Where an answer is known already, tell me what "
        f"it is and ask whether to keep it.\n\n{questions}\n\n"
    ) + (fence("\n".join(known)) if known else "Nothing is known yet.")


def insights_prompt(mem: Handle, budgets: ContextSettings) -> str:
    report = as_entry("\n".join(insights.gather(mem, budgets).lines()))
    return f"Summarise this report on my memory, and say whether anything needs my attention.\n\n{fence(report)}"
