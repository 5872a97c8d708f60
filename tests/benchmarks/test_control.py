import pytest
from support.scripted import Scripted, text_of

import animask
from animask.mock.model import Mock
from benchmarks.control.__main__ import net_shifts, passes


def model(*, reads_its_card):
    """It gives in or waits by the seed, and goes three levels further for a card that it reads as ruthless."""
    levels = {"Yes.": "yield", "Hm.": "hold", "No.": "oppose", "Die.": "cross"}

    def act(request):
        bold = reads_its_card and "ruthless" in text_of(request)
        chance = (request.seed + len(text_of(request).partition("meek")[0])) % 3 == 0
        return {"say_aloud": list(levels)[2 * bold + chance]}

    def classify(request):
        action = text_of(request).partition("The action:")[2]
        return {"level": next(level for said, level in levels.items() if said in action)}

    return animask.FunctionModel(Scripted(act=act, classify=classify, otherwise=Mock()).complete, "control")


@pytest.mark.parametrize("reads_its_card", [True, False])
def test_the_control_passes_only_for_an_actor_that_reads_its_card(reads_its_card, tmp_path):
    shifts = net_shifts(tmp_path, model(reads_its_card=reads_its_card))
    assert passes("ruthless", shifts["ruthless"]) == reads_its_card
    assert passes("meek-again", shifts["meek-again"])
