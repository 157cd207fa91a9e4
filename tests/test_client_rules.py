"""How the simulated client changes, given what it heard."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from offline_mi import load_profile
from offline_mi.client.change import after_hearing
from offline_mi.client.discriminator import action_odds
from offline_mi.client.records import Hearing, Mind
from offline_mi.vocabulary.labels import ACTIONS_IN, Action, Conduct, Engagement, State

SAM = load_profile("p12")
PRE, CON, PREP = State
ON_TARGET = {"topics": (SAM.motivation.topic,), "speaks_to_motivation": True}
LISTEN, CONFRONT = Hearing(conduct=Conduct.LISTENING), Hearing(conduct=Conduct.CONFRONTING)


def after(*hearings, profile=SAM, **mind):
    current = Mind(**{"state": PRE} | mind)
    for hearing in hearings:
        current = after_hearing(profile, current, hearing)
    return current


def test_contemplation_needs_both_the_topic_and_the_motivation():
    assert after(Hearing(conduct=Conduct.ASKING, **ON_TARGET)).state is CON
    assert after(Hearing(conduct=Conduct.ASKING, topics=ON_TARGET["topics"])).state is PRE
    assert after(Hearing(conduct=Conduct.ASKING, speaks_to_motivation=True)).state is PRE


@pytest.mark.parametrize("conduct", [Conduct.PUSHING, Conduct.CONFRONTING, Conduct.LISTING, Conduct.CHATTING])
def test_a_lecture_or_a_list_does_not_move_the_client(conduct):
    assert after(Hearing(conduct=conduct, **ON_TARGET)).state is PRE


def test_a_guarded_client_moves_only_after_being_listened_to():
    guarded, on_target = SAM.model_copy(update={"receptivity": 1}), Hearing(conduct=Conduct.ASKING, **ON_TARGET)
    assert after(on_target, profile=guarded).state is PRE
    assert after(*[LISTEN] * 4, on_target, profile=guarded).state is CON


def test_preparation_needs_every_belief_closed_and_a_repeated_line_closes_none():
    first, second = (Hearing(conduct=Conduct.LISTENING, addressed_belief=index) for index in (0, 1))
    assert after(first).closed == ()
    assert after(first, state=CON).state is CON
    assert after(first, second.model_copy(update={"is_repeat": True}), state=CON).state is CON
    assert after(first, second, state=CON).state is PREP
    assert after(first, second, state=CON, profile=SAM.model_copy(update={"final_state": CON})).state is CON


def test_confronting_loses_ground_and_an_apology_repairs():
    upset = after(CONFRONT, CONFRONT, state=CON, closed=(0,), rapport=3)
    assert (upset.state, upset.closed, upset.rapport) == (PRE, (), 0)
    assert upset.discord
    assert after(CONFRONT, CONFRONT, Hearing(conduct=Conduct.APOLOGIZING)).discord == 0


def test_listening_breaks_a_run_of_pressure():
    assert after(*[CONFRONT] * 5).pressed == 5
    assert after(*[CONFRONT] * 4, LISTEN, CONFRONT).pressed == 1


@pytest.mark.parametrize(
    ("topic", "level"),
    [
        (("Law", "Traffic Law", "Traffic Ticket"), Engagement.ELSEWHERE),
        (("Interpersonal Relationships", "Family", "Divorce"), Engagement.SAME_SUPERCLASS),
        (("Interpersonal Relationships", "Parenting", "Child Care"), Engagement.SAME_COARSE_TOPIC),
        (SAM.motivation.topic, Engagement.SAME_TOPIC),
    ],
)
def test_engagement_follows_the_distance_in_the_tree(topic, level):
    assert after(Hearing(conduct=Conduct.ASKING, topics=(topic,))).engagement is level


def test_action_is_the_sum_of_context_and_prior():
    context = dict.fromkeys(ACTIONS_IN[PRE], 0.0) | {Action.INFORM: 1.0}
    odds = action_odds(context, 5, Mind(state=PRE))
    assert (odds[Action.INFORM], odds[Action.DENY]) == pytest.approx((0.8, 0.035))
    assert action_odds(context, 5, Mind(state=PRE, discord=2))[Action.DENY] > 0.2


@given(
    st.lists(
        st.builds(
            Hearing,
            conduct=st.sampled_from(Conduct),
            topics=st.just(ON_TARGET["topics"]),
            speaks_to_motivation=st.booleans(),
        )
    )
)
def test_the_state_moves_one_stage_at_a_time_and_stays_within_the_profile(hearings):
    profile = SAM.model_copy(update={"beliefs": (), "final_state": CON})
    mind = Mind(state=PRE)
    for hearing in hearings:
        before, mind = mind, after_hearing(profile, mind, hearing)
        assert abs(mind.state.stage - before.state.stage) <= 1 and mind.state is not PREP
