"""Conditions and treatments in shorthand and everyday words, which the medical vocabularies lack."""

from engine.detection.rules import labels
from engine.detection.rules.recognizer import Recognizer
from engine.detection.rules.rule import Rule

_SHORTHAND = (
    r"t[12]dm?|dm[12]|n?iddm|htn|hld|a-?fib|ckd|esrd|gerd|cabg|dvt|uti|tbi|hpv|hep [abc]|mdd|bpd|ibd|nafld|ivf"
    r"|(?:long )?covid(?:-?19)?|type (?:[12]|one|two) diabet(?:es|ic)"
)
# These have other meanings unless a diagnosis is announced.
_AMBIGUOUS = r"(?-i:MS|RA|CAD|MI|DM|TB|ALS|ASD|GAD|OSA|CVA|TIA|STD|STI|AIDS|ADD|CF)\b"
_DIAGNOSED = r"diagnosed with|dx(?: of| with)?|hx(?: of)?|h/o|pmh|s/p|suffers from|suffering from|treated for"
_BODY = r"heart|kidney|liver|lung|thyroid|hip|knee|spinal|spine|brain|bowel|skin|shoulder|ankle|wrist|leg|arm|ribs?"
_LAY = (
    rf"(?:{_BODY}|back|mental health) (?:conditions?|problems|surgery|transplant|replacement|injury|pain|tumou?r)"
    rf"|(?:broken|fractured|sprained|dislocated) (?:{_BODY})"
    r"|(?:hearing|vision|visual|visually|speech|mobility|cognitive|learning|intellectual|physical)[ -]"
    r"(?:impair(?:ed|ments?)|disabilit(?:y|ies)|difficult(?:y|ies))"
    r"|(?:lactose|gluten)[ -]intoleran(?:t|ce)|(?:food|nut|peanut|bee|seasonal|shellfish|severe) allerg(?:y|ies)"
    r"|chronic (?:pain|fatigue|illness|anxiety)|(?:high|low) (?:blood (?:pressure|sugar)|bp|cholesterol)"
    r"|(?:drug|alcohol|opioid|cocaine|heroin|gambling|substance) (?:addiction|abuse|dependence|use|problem)"
    r"|(?:lead|food) poisoning|panic attacks?|post[ -]traumatic stress|hard of hearing|(?:legally|colou?r)[ -]?blind"
    r"|blood thinners?|beta[ -]blockers?|anti-?(?:depressant|psychotic|biotic|retroviral)s?|statins?|ssris?"
    r"|terminally ill|hormonal imbalance|heat (?:exhaustion|stroke)|(?:poor|low|failing) (?:eyesight|vision)"
    r"|immunocompromised|dyslexi[ac]|epileptic|asthmatic|ana?emic|migraines?|insulin|wheelchair|pacemaker|hearing aids?"
)
_SOMEONE_IS = (
    r"i'm|i am|s?he's|(?:s?he|customer|cust|patient|pt|caller|who|mother|father|son|daughter) (?:is|was)|being"
)
_STATE = r"(?:deaf|blind|disabled|depressed|paraly[sz]ed|anorexic|obese)\b"

RECOGNIZERS = (
    Recognizer(
        "everyday medical words",
        *(Rule("MEDICAL", rf"\b(?:{terms})\b", 0.76, needs=rf"\b(?:{terms})\b") for terms in (_SHORTHAND, _LAY)),
        # Not the Swiss franc.
        Rule(
            "MEDICAL",
            r"\bchf\b(?![ .:]{0,2}\d)",
            0.76,
            unless=r"(?:[\d-] ?|\b(?:in|en|em|eur|euros?|usd)\W{1,4}(?:\w{1,4} )?)",
            needs="chf",
        ),
        Rule("MEDICAL", rf"\b{_AMBIGUOUS}", 0.76, _DIAGNOSED, "[: ]{1,2}"),
        Rule(
            "MEDICAL", r"\b(?:rehab|remission|hospice)\b", 0.76, "in|into|out of", " ", needs="rehab|remission|hospice"
        ),
        Rule("MEDICAL", r"\b(?-i:AB|[ABO])(?:[+-]| (?:positive|negative))", 0.76, labels.BLOOD_GROUP, "(?: is| ?:)? "),
        Rule("MEDICAL", _STATE, 0.76, _SOMEONE_IS, " (?:partially |also |now )?", "(?! to )", needs=_STATE),
        Rule("MEDICAL", r"\b(?!the\b|it\b|that\b)[a-z]{3,24}\b", 0.7, "allergic to|tested positive for", " "),
    ),
)
