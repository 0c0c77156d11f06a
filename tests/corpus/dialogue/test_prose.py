import pytest

ASKS = '"Are you ready?" asked Mr. Vane.'
ANSWERS = '"Not yet," said Mrs. Orme.'


@pytest.mark.parametrize("marks", ['""', "“”", "''", "‘’"])
def test_every_kind_of_quotation_mark_gives_the_same_turns(talk, marks):
    opens, closes = marks
    text = "<Isn't it late?> asked Ann.\n\n<It is,> said he, <and the boys' beds aren't made.>"
    text = text.replace("'", "’" if closes in "”’" else "'")
    assert talk(text.replace("<", opens).replace(">", closes)) == [
        ["Isn't it late?", "It is, and the boys' beds aren't made."]
    ]


@pytest.mark.parametrize(
    ("printed", "spoken"),
    [
        ('"No," said she.', "No."),
        ('"No," said she. "It is gone."', "No. It is gone."),
        ('"No," said she; "it is gone."', "No; it is gone."),
        ('"Oh!" cried she, "how can you ask?"', "Oh! How can you ask?"),
        ('"I think," said she, "that it is gone."', "I think that it is gone."),
        ('"It is," said she, "quite gone."', "It is quite gone."),
        ('"Why do you ask," asked she.', "Why do you ask?"),
        ('"No", said she.', "No."),
        ('"I was going to—" she began.', "I was going to—"),
        ("\"He said 'never,'\" said she.", "He said 'never.'"),
        ('She put down her work, and said, "Not _quite_."', "Not quite."),
        ('"Indeed (said she) I am not."', "Indeed I am not."),
        ('"No," she twinkled, "not for you."', "No, not for you."),
        ('"I wait--as you see," said she.', "I wait—as you see."),
    ],
)
def test_a_turn_is_whole_sentences(talk, printed, spoken):
    assert talk(ASKS, printed) == [["Are you ready?", spoken]]


@pytest.mark.parametrize(
    "spoken",
    [
        "I were goin' to th' mill wi' 'em, an' 'twas shut.",
        "'Tis nothin', sir; a drop o' rain.",
        "The Joneses' dog took it, 'cause he could.",
        'She said "never" twice.',
    ],
)
def test_apostrophes_do_not_end_single_quoted_speech(talk, spoken):
    assert talk("'What is it?' said Ann.", f"'{spoken}'") == [["What is it?", spoken]]


def test_a_quoted_word_in_single_marks_does_not_swallow_the_speech_after_it(talk):
    found = talk("'Well?' said Ann.", "Mr. Vane shut 'Waverley' and said, 'I am coming.'")
    assert found == [["Well?", "I am coming."]]


def test_a_collection_may_use_both_kinds_of_mark(talk):
    single = ["'Who is it?' said Ann.", "'Only me,' said Tom."]
    assert talk(ASKS, ANSWERS, "II", *single) == [
        ["Are you ready?", "Not yet."],
        ["Who is it?", "Only me."],
    ]


def test_one_story_of_a_long_collection_may_use_its_own_marks(talk):
    single = ["'Who is it?' said Ann.", "'Only me,' said Tom."]
    assert talk(*[ASKS, ANSWERS] * 200, "II", *single)[-1] == ["Who is it?", "Only me."]


def test_speech_over_several_paragraphs_is_one_turn(turns):
    [[_, long, last]] = turns(ASKS, '"I will tell you.', '"It began in May."', '"Go on."')
    assert (long.text, long.n, long.last_n) == ("I will tell you. It began in May.", 1, 2)
    assert last.text == "Go on."


def test_one_speaker_going_on_is_not_a_reply(talk):
    found = talk(ASKS, ANSWERS, '"Nor shall I be," continued Mrs. Orme.', '"A pity."')
    assert found == [["Are you ready?", "Not yet. Nor shall I be.", "A pity."]]


def test_speech_after_a_silence_is_not_a_reply(talk):
    assert not talk('"Come here, Ann," said he.', "Ann made no answer.", '"Do you hear, Ann?"')


def test_a_husband_and_wife_are_two_speakers(talk):
    assert talk('"Now?" said Mr. Orme.', ANSWERS) == [["Now?", "Not yet."]]


@pytest.mark.parametrize(
    "paragraph",
    [
        '"What a bore he is," thought Mrs. Orme.',
        '"What a bore he is," said Mrs. Orme to herself.',
        'Mrs. Orme gave him a look that seemed to say, "Go away."',
        '"Come on Friday," she wrote.',
        '"Come on Friday," the letter went on.',
        'She was reading "The Lady of the Lake."',
        '"Paradise Lost" lay open on her knee.',
        'The note ran as follows:\n\n"I cannot come on Friday."',
        '"My dear Sir,\n\n"I cannot come on Friday."',
        '"I cannot come.\n\n"Yours faithfully, Ann Orme."',
        '"The rose is red,\nThe violet blue."',
        '"Not yet, said Mrs. Orme, looking up, "nor for an hour."',
    ],
)
def test_thoughts_letters_titles_songs_and_tangles_are_not_speech(talk, paragraph):
    assert talk(ASKS, paragraph) == []


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        (['"Bath, Monday, June 3."', '"My dear Aunt,"'], []),
        ([], ['"Your affectionate niece,"', '"ANN ORME."']),
        ([], ['"Yours, &c."']),
    ],
)
def test_a_letter_closed_at_every_paragraph_is_not_an_exchange(talk, opening, closing):
    body = [f'"{"We walked out to see the abbey. " * 8}"'] * 2
    remarks = ['"Is that all?" said Tom.', '"That is all."']
    assert talk(ASKS, *opening, *body, *closing, *remarks) == [["Is that all?", "That is all."]]


@pytest.mark.parametrize("between", ["CHAPTER II", "* * *", "The years went by. " * 60])
def test_a_conversation_ends_at_a_heading_or_long_narration(talk, between):
    assert talk(ASKS, between, ANSWERS) == []


def test_a_conversation_goes_on_past_a_picture(talk):
    assert talk(ASKS, '[Illustration: "Ready!"]', ANSWERS) == [["Are you ready?", "Not yet."]]


def test_two_speakers_in_one_paragraph_are_two_turns(talk):
    assert talk(f"{ASKS} {ANSWERS}") == [["Are you ready?", "Not yet."]]


def test_long_extracts_with_no_speaker_are_not_a_conversation(talk):
    assert not talk(*[f'"{"The soil is thin upon the hills. " * 11}"'] * 2)


@pytest.mark.parametrize(
    ("tag", "sex"),
    [
        ("said she", "female"),
        ("he answered", "male"),
        ("said Lady Anne", "female"),
        ("said the old woman", "female"),
        ("said her father", "male"),
        ("said Ann's brother", "male"),
        ("said Dr. Orme", None),
        ("said Orme to her", None),
    ],
)
def test_a_pronoun_or_title_gives_the_sex(turns, tag, sex):
    [[_, reply]] = turns('"Ready?" I asked.', f'"Not yet," {tag}.')
    assert reply.sex == sex


def test_sex_follows_speakers_as_they_alternate(turns):
    [found] = turns(ASKS, ANSWERS, '"When?"', '"Soon."')
    assert [turn.sex for turn in found] == ["male", "female", "male", "female"]


def test_a_bare_name_takes_the_sex_that_the_book_shows(turns):
    said = ['"No," said Kit, lifting her eyes.', '"No," said Kit, as she rose.', '"No," said Kit.']
    [found] = turns(*(paragraph for one in said for paragraph in (ASKS, one)))
    assert found[-1].sex == "female"
