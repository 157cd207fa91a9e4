"""The six scales of the client's experience, estimated from what a session shows. The weights are not fitted."""

from collections.abc import Sequence
from statistics import fmean

from ..coding.global_scores import share_of
from ..coding.volleys import ClientVolley, CounselorVolley, Volley
from ..vocabulary.labels import ADHERENT, NON_ADHERENT, REFLECTIONS, RESISTING, Code, Emotion, State, Talk
from .reading import EXPERIENCE

_LONG_TURN_WORDS = 15
_AROUSED = (Emotion.HAPPY, Emotion.ANGRY, Emotion.FEARFUL, Emotion.SURPRISED)


def estimate_experience(volleys: Sequence[Volley]) -> dict[str, float]:
    """Each from 1 to 5. An item is a share of turns, with the shares that stand for 1 and for 5."""
    coded = [set(volley.codes) for volley in volleys if isinstance(volley, CounselorVolley) and volley.codes]
    client = [volley for volley in volleys if isinstance(volley, ClientVolley)]
    late, feeling = client[len(client) // 2 :], [v.emotion for v in client if v.emotion is not Emotion.NEUTRAL]
    unpressed = share_of("pressure", [bool(codes & NON_ADHERENT) for codes in coded], 0.35, 0.0)
    calm = share_of("anger", [v.emotion is Emotion.ANGRY for v in client], 0.3, 0.0)
    items = (
        [
            share_of("late change talk", [v.talk is Talk.CHANGE for v in late], 0.05, 0.6),
            share_of("late readiness", [v.state is not State.PRECONTEMPLATION for v in late], 0.0, 1.0),
        ],
        [
            share_of("being heard", [bool(codes & (REFLECTIONS | ADHERENT)) for codes in coded], 0.1, 0.7),
            unpressed,
            calm,
        ],
        [
            share_of("complex reflections", [Code.COMPLEX_REFLECTION in codes for codes in coded], 0.0, 0.3),
            share_of("long turns", [len(v.text.split()) >= _LONG_TURN_WORDS for v in client], 0.1, 0.6),
        ],
        [unpressed, share_of("resistance", [v.action in RESISTING for v in client], 0.5, 0.05)],
        [share_of("good feelings", [emotion is Emotion.HAPPY for emotion in feeling], 0.0, 0.7), calm],
        [share_of("strong feelings", [v.emotion in _AROUSED for v in client], 0.0, 0.6)],
    )
    return {scale: fmean(item.rating for item in own) for scale, own in zip(EXPERIENCE, items, strict=True)}
