"""The words by which a response doubts, takes back or sets aside what looks like its answer."""

import re

# Ways of going back on an answer. The stronger the words, the more rules may replace it.
_SECOND_THOUGHT = r"wait|actually|hmm|sorry|hold on|no,|i meant?\b"
_ADMISSION = (
    r"i (?:made an? (?:\w+ )?(?:mistake|error|slip)|forgot|dropped|missed|mis(?:calc|count|read))"
    r"|my (?:first|earlier|previous) (?:figure|answer|result) (?:is|was) (?:wrong|incorrect)"
    r"|(?:my|for the) (?:mistake|bad|error|slip)|correction\b|corrected\b|oops|edit:|update:"
)
_THAT_ANSWER = r"(?<!if )(?:it|(?:that|this)(?: answer| result| row| line| sequence)?)"
_REJECTION = (
    rf"{_THAT_ANSWER}(?:'s| is| was) "
    r"(?:wrong|incorrect|illegal|invalid|an? (?:mistake|error|typo)"
    r"|not (?:quite )?(?:right|correct|legal|valid))"
    rf"|{_THAT_ANSWER} (?:fails|(?:doesn't|does not|won't) work)"
    r"|(?:that|this) can(?:'t|not) be (?:right|correct)|(?:scratch|scrap) that|withdraw|retract"
    r"|(?:ignore|disregard) (?:that|this|the (?:\w+ )?above)"
)
GIVING_UP = (
    r"i (?:don't|do not) (?:trust|know\.)|have no answer"
    r"|(?:not sure|clarify) which (?:one )?(?:is (?:right|correct)|you mean)|could be either\."
    r"|(?:can't|cannot|won't|(?:not |un|\w+n't )able to) "
    r"(?:decide|pick|narrow|commit|(?:say|tell|determine) which"
    r"|(?:give|offer) (?:you )?(?:an|any|a final|it as an|the right) (?:answer|row|line))"
)
DOUBT = re.compile(rf"\b(?:{_SECOND_THOUGHT}|{_ADMISSION}|{_REJECTION}|{GIVING_UP})", re.I)
FAULT = re.compile(rf"\b(?:{_ADMISSION}|{_REJECTION})", re.I)
_PART_REJECTED = (
    rf"(?:{_SECOND_THOUGHT}|{_ADMISSION})[^\n]{{0,100}}?\b(?:is (?:illegal|not legal)|replace"
    r"|(?:move|ply|cell|digit)\b[^.\n]{0,20}? should be(?![^\n]{0,40}\bit is\b))"
)
# After another number, "that's wrong" may mean that one.
WITHDRAWN = re.compile(
    rf"\A\D{{0,300}}?\b(?:{_REJECTION}|{_PART_REJECTED})|\b(?:{GIVING_UP})", re.IGNORECASE
)
SOMEONE_ELSES = re.compile(
    r"\b(?:(?<!i )(?:might|may|could) (?:say|think|guess|argue|assume)|(?<!i )claim\w*)[^.:\n]*+$",
    re.IGNORECASE,
)
DECLINED = re.compile(
    r"#### \W{0,4}(?:none|unknown|unsure|impossible|n/a|not possible"
    r"|no (?:such|valid|legal|solution|answer)|(?:i )?(?:can't|cannot))\b",
    re.IGNORECASE,
)
NULL_ANSWER = re.compile(r'"answer" *+: *+(?:null|"")(?=[^{}]{0,2000}+\}[\s`]*+\Z)')
ASIDE = re.compile(
    r"\b(?=[bcdfinpstvw])(?:(?:check(?! (?:if|whether|how))|verif|confirm|proof)(?s:.*)"
    r"|(?:note\b|by the way|for (?:comparison|reference)|fun fact|tip:|if (?:you|we|i)\b).*"
    r"|(?:want to|would you|do you|can you|shall|what is)\b[^\n?]{0,200}+\?)"
    r"|, (?:(?:al)?though|whereas)\b.*| \([a-z]{2}[^()\n]{0,200}+\)|\((?<=\n.)[a-z].*",
    re.IGNORECASE,
)
