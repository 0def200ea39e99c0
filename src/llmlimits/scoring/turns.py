"""Which part of a response is the model's reply to our question."""

import re
from itertools import islice, takewhile

FORMAT_REQUEST = 'End your response with a last line of the form "#### <answer>".'

_THOUGHT = r"(?:think|thinking|thought|reasoning|scratchpad)"
_REASONING_EDGE = re.compile(
    rf"(?P<open><{_THOUGHT}>|\[think\]|◁think▷|<\|channel\|>analysis|<\|begin_of_thought\|>)"
    rf"|</{_THOUGHT}>|\[/think\]|◁/think▷|<\|channel\|>final|<\|end_of_thought\|>",
    re.IGNORECASE,
)
_CONTROL_TOKEN = re.compile(r"<[|｜][^<>\s]{1,30}[|｜]>|</?s>|<(?:eos|bos|pad|\w+_of_turn)>")
_END_OF_DOCUMENT = re.compile(r"<\|end_?of_?text\|>")
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*+[A-Za-z]")
_LABELLED_QUESTION = re.compile(
    r"\n[ #*>\[]*+(?=[naqpeuh])(?:(?:next|new|another) )?"
    r"(?:q|question|problem|exercise|user|human) ?\d{0,3}\**(?:[:\]]|(?=\n))\**\s?([^\n?]*+)",
    re.IGNORECASE,
)
_UNLABELLED_QUESTION = re.compile(r"(?:\n|What is (?=\d))([^\n?]{0,400}+)\?")
_STORY = re.compile(r"\n(?=[^\n=?]{40,1000}+\?)(?>.*?\w\. )[^\n?]*?[Hh]ow m(?:any|uch) [^\n?]*+")
_DIGIT_RUN = re.compile(r"\d+")
_OPENING_WORDS = re.compile(r"[^\d:.\n]{8,24}")
_NEW_TASK = re.compile(
    r"\n[ #*>]*+(?:(?:user|human)\**:|exercise (?!1\b)\d++\**[.:])", re.IGNORECASE
)
# As a chat template is decoded. Some leave nothing between a turn's last word and the next role.
_FIRST_ROLE = re.compile(r"\s*+(?:system|user|System|User)[:\n]")
_NEXT_ROLE = re.compile(r"(?:\n[mM]odel|assistant|Assistant)(?::|\n|\Z)|\n(?P<user>[uU]ser[:\n])")
_WORD = re.compile(r"(?<= )[a-z]{4}(?=[a-z]*+(?![\w/]))|=")  # Four letters, so as to skip plurals.
_WORDS_IN_COMMON = 7
_QUESTIONS_READ = 2000


def without_reasoning(response: str) -> str:
    """The response less its reasoning blocks and control tokens; empty if a block never closes."""
    if "<" not in response and "[" not in response and "◁" not in response:
        return response
    documents = _END_OF_DOCUMENT.split(_TERMINAL_CODE.sub("", response))
    response = next(filter(str.strip, documents), "")
    kept: list[str] = []
    position, inside = 0, False
    for edge in _REASONING_EDGE.finditer(response):
        if edge["open"] and not inside:
            kept.append(response[position : edge.start()])
        elif not edge["open"] and not inside:
            kept.clear()  # The chat template opened this block, before the response began.
        position, inside = edge.end(), bool(edge["open"])
    if inside:
        return ""
    return _CONTROL_TOKEN.sub("\n", "\n".join([*kept, response[position:]]))


def reply_to(question: str, text: str) -> tuple[str, str]:
    """`text` less any echo of the prompt, up to a new problem under a label such as "Q:".

    Also the part, if any, before a question that may be a new problem or part of the working.
    """
    if question and question in text:
        text = _after_prompt(question, text).replace(question, "\n")
    reply = text.replace(FORMAT_REQUEST, "")
    if "?" not in question:
        return _before_new_task(question, reply)
    if labelled := _LABELLED_QUESTION.search(reply):
        reply = reply[: _other_question(_LABELLED_QUESTION, question, reply)]
        return reply, reply[: labelled.start()]
    if ". " in question and "?" in reply:
        reply = _before_new_story(question, reply)
    place = _other_question(_UNLABELLED_QUESTION, question, reply) if "?" in reply else None
    return reply, reply[: place or 0]


def _after_prompt(question: str, text: str) -> str:
    """`text` less the system prompt and examples that it repeats before `question`, if it does."""
    before, _, after = text.partition(question)
    if _FIRST_ROLE.match(before) and (role := _NEXT_ROLE.search(after)) and not role["user"]:
        return after[role.end() :]
    return after if _other_question(_LABELLED_QUESTION, question, "\n" + before) == 0 else text


def _before_new_story(question: str, reply: str) -> str:
    """Working may ask itself a question too, but not about numbers that come from nowhere."""
    seen, position = set(_DIGIT_RUN.findall(question)), 0
    for story in islice(_STORY.finditer(reply), _QUESTIONS_READ):
        seen.update(_DIGIT_RUN.findall(reply[position : story.start()].replace(",", "")))
        if len(set(_DIGIT_RUN.findall(story[0].replace(",", ""))) - seen) > 1:
            return reply[: story.start()]
        position = story.start()
    return reply


def _before_new_task(task: str, reply: str) -> tuple[str, str]:
    """For a task put as an instruction, whose working may well ask questions or restate a part."""
    reply = _NEW_TASK.split(reply, 1)[0]
    opening_words = _OPENING_WORDS.match(task)
    again = reply.find(opening_words[0]) if opening_words else -1
    if again >= 0 and _is_variant(task, reply[again : again + 2 * len(task)]):
        reply = reply[:again]
    labelled = _LABELLED_QUESTION.search(reply)
    return reply, reply[: labelled.start() if labelled else max(again, 0)]


def _is_variant(task: str, passage: str) -> bool:
    """Whether `passage` opens with the words of `task`, but with other numbers."""
    own_words, own_digits = set(_WORD.findall(task)), "".join(_DIGIT_RUN.findall(task))
    lines = passage.split("\n")[: task.count("\n") + 1]
    lines = list(takewhile(lambda line: own_words.issuperset(_WORD.findall(line)), lines))
    repeated = own_words.intersection(_WORD.findall("\n".join(lines)))
    return len(repeated) >= min(len(own_words), _WORDS_IN_COMMON) and any(
        "".join(_DIGIT_RUN.findall(line)) not in own_digits for line in lines
    )


def _other_question(pattern: re.Pattern[str], question: str, text: str) -> int | None:
    """Where `text` first asks about other numbers than `question` does."""
    own_numbers = None
    for asked in islice(pattern.finditer(text), _QUESTIONS_READ):
        task = question.partition("?")[0]
        own_numbers = own_numbers or set(_DIGIT_RUN.findall(task))
        numbers = set(_DIGIT_RUN.findall(asked[1].replace(",", "")))
        # Working on a story restates it a sentence at a time, each with only some of its numbers.
        is_restated = numbers >= own_numbers or (". " in task and numbers <= own_numbers)
        if numbers and not is_restated:
            return asked.start()
    return None
