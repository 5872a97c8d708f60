"""Small texts written for these tests."""

TITLE = "The Salt Road"
CHAPTERS = [
    [
        "Odile Marsh kept the toll-house at the end of the salt road, and in eleven years she had never once "
        "lifted the bar after dark. The carters knew it, and timed their journeys by her temper rather than by "
        "the tide.",
        "On the night of the great wind somebody knocked. She put down her mending, counted slowly to twenty, "
        "and went to the window with the lamp.",
        "“Who’s there?”",
        "“A carter,” said the dark. “Bastian Roe, from the café at Wick. I have a sick boy under the canvas, "
        "and the doctor lives on your side of the bar.”",
        "Odile said nothing.",
        "She had heard of sick boys before. One had turned out to be forty gallons of brandy—good brandy, the "
        "magistrate said afterwards—and her husband had lost his post over it.",
    ],
    [
        "Part of her wanted to go back to the mending. Instead she took the lamp outside, where the wind "
        "flattened the flame, and told Bastian to turn back the canvas with his own hands.",
        "“I would rather not,” he said.",
        "“Then you would rather wait for morning.”",
        "They stood so for a while, with the horse steaming between them. Then something under the canvas "
        "coughed, a small, well-mannered cough, and Odile found that she had already taken the key from her "
        "apron. It had cost the county £3 and she had never liked it.",
    ],
    [
        "The doctor came down in his nightshirt and was rude to everybody. By five the fever had turned, and "
        "Bastian was asleep on the stairs with his hat over his face.",
        "Odile walked home along the top of the dyke. In the toll-book, under the date, she wrote that the "
        "wind had blown the bar open; and then, being an honest woman, she went out and broke the latch.",
    ],
]
PARAGRAPHS = tuple(paragraph for chapter in CHAPTERS for paragraph in chapter)
BODY = "\n\n".join(PARAGRAPHS)

CHINESE_TITLE = "渡口"
CHINESE = [
    [
        "河边的渡口只有一条船，撑船的是一个姓周的老人。他在这里住了三十年，从来不在夜里开船，村里的人都知道他的脾气。",
        "这一天半夜，有人来敲他的门。他披上衣服，点了灯，站在门后听了很久。",
        "他问：“是谁？”",
    ],
    [
        "门外的人说，孩子病了，要到对岸去找大夫。老人不说话，他想起十年前也有人这样说过，后来船上搜出来的却是私盐。",
        "这时候他听见了一声咳嗽，很轻，像是怕吵了别人。他把灯放下，去墙上取他的竹篙。",
    ],
    [
        "天亮的时候，孩子的烧退了。老人一个人把船撑回来，对村里的人说，是夜里的风把船吹到对岸去的，他不过是去把它找回来。",
    ],
]
CHINESE_PARAGRAPHS = tuple(paragraph for chapter in CHINESE for paragraph in chapter)

SPEECHES = [
    ("Odile", "Who is there? It is past ten, and the bar is down until the morning, as you know very well."),
    ("Bastian", "A carter. Lift it, for pity's sake."),
    ("Odile", "No. What have you under the canvas?"),
    ("Bastian", "A sick boy. Will you keep him out in this wind while you ask me questions about him?"),
    ("Mrs. Roe", "Tell her the truth."),
    ("Odile", "I am waiting."),
    ("Mrs. Roe", "He is my son."),
    ("Bastian", "Now you know."),
]


def retold(first, second):
    """The same events with other people in them, which makes another story."""
    renamed = BODY.replace("Odile", first).replace("Bastian", second)
    return renamed.split("\n\n")
