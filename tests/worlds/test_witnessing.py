import pytest

from animask.worlds.cast import Person
from animask.worlds.witnessing import witnessed_by

CALL = "IVO [at the telephone]. She takes the night train. [Mara's step is heard.] Hurry."


def seen_by(name, *passages):
    return witnessed_by(Person(name, (), "", main=True), passages, present=True, script=True)


@pytest.mark.parametrize(
    "leaving",
    [
        "MARA. One moment.\n[She goes into the next room.]",
        "MARA. One moment. [Exit.]",
        "MARA. One moment. [Exit left, weeping.]",
        "MARA. One moment. [She leaves the house.]",
        "MARA. One moment.\nIVO. Of course.\n[Mara went out.]",
        "MARA. One moment.\nIVO. Of course.\n[Exit Mrs. MARA.]",
        "MARA. One moment.\n(She takes up the lamp, and goes.)",
        "MARA. One moment.\nIVO. Of course.\n[Exit MARA.]",
    ],
)
def test_what_is_said_after_an_exit_is_not_known_to_whoever_left(leaving):
    before, after = "MARA. Pack the bag.\nIVO. Yes.", "MARA. Here is the money."
    assert seen_by("Mara", before, f"{leaving}\n{CALL}", after) == (1, 3)
    assert seen_by("Mara", before, leaving, "IVO. She takes the night train.", after) == (1, 2, 4)
    assert seen_by("Ivo", before, f"{leaving}\n{CALL}", after) == (1, 2, 3)


def test_what_is_done_after_an_exit_is_not_known_either():
    assert seen_by(
        "Mara", "MARA. Good night. [Exit.]\n[Ivo hides the will in the clock.]", "MARA. Well?"
    ) == (2,)


@pytest.mark.parametrize(
    "staying",
    [
        "[She goes toward the door.]",
        "[She goes into hysterics.]",
        "[She walks away from him to the window.]",
        "[Left alone with him.]",
        "[Exit TOMAS.]",
        "[He goes out.]\nMARA. At last.",
    ],
)
def test_a_move_about_the_stage_is_no_exit(staying):
    passages = f"MARA. One moment. {staying}\nIVO. Wait.", "IVO. I have news.", "MARA. Well?"
    assert seen_by("Mara", *passages) == (1, 2, 3)


@pytest.mark.parametrize("others", ["[Exeunt all but MARA.]", "[TOMAS goes out, and MARA sits.]"])
def test_the_exit_of_others_is_not_ones_own(others):
    assert seen_by("Mara", f"MARA. Go.\n{others}\nIVO. Wait.", "MARA. Well?") == (1, 2)


def test_a_chinese_exit():
    assert seen_by(
        "小梅", "小梅：等一下。（下）\n阿福：她坐夜车走。", "阿福：快来。", "小梅：钱在这儿。"
    ) == (3,)
    assert seen_by("小梅", "小梅：等一下。（坐下）\n阿福：好。", "阿福：快来。", "小梅：钱在这儿。") == (
        1,
        2,
        3,
    )
