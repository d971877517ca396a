"""Messages, mboxes and mail folders as mail programs write them."""

import base64
import gzip
import mailbox

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from ngraph.io import filter_text, mail_text, read_messages, read_table, read_text, read_texts
from ngraph.io.messages import is_message
from ngraph.spam.verdict import add_verdict

CASES = ROOT / "tests" / "cases" / "mail"
ENVELOPE = b"From ann@example.org Mon Mar  3 10:00:00 2025\n"


def texts_of(path):
    """The texts of a path, on which the table reader and the spam filter's reader must agree."""
    texts = read_table(path).column("text")
    assert [mail_text(raw) for _, raw in read_messages(path)] == texts
    return texts


def test_the_mboxes_of_several_programs():
    first, second = texts_of(CASES / "mbox-unescaped-from-in-body.mbox")
    assert first.endswith("\n\nFrom my side there are two questions:\nthe price and the date.")
    assert second == "Second\n\nThanks."
    bare = texts_of(CASES / "mbox-bare-from-separator.mbox")
    assert bare == ["one\n\nfirst body", "two\n\nsecond body"]
    quoted = texts_of(CASES / "mbox-thunderbird-quoted-from.mbox")
    assert quoted == ["Ferry plan\n\nThe ferry leaves at noon."]
    assert len(texts_of(CASES / "apple-mail-export" / "Inbox.mbox")) == 5
    assert read_texts(CASES / "folder-mbox-without-suffix").labels == ["ham"] * 5 + ["spam"] * 5
    assert len(texts_of(CASES / "thunderbird" / "Inbox")) == 5


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("envelope", [ENVELOPE, b"From \n", b"From - \n", b"From ann\n"])
@pytest.mark.parametrize(
    "prose",
    ["From 10:00 until May 2026\nWhere: here", "From my side:\nPrice: 3", "From Ann\nPS: x"],
)
def test_prose_starts_no_message(tmp_path, line_end, envelope, prose):
    raw = (envelope + b"Subject: s\n\nHello\n\n%b\n\n" % prose.encode()).replace(b"\n", line_end)
    for content in (raw * 2, b"\xef\xbb\xbf" + raw * 2, gzip.compress(raw * 2)):
        (tmp_path / "Inbox").write_bytes(content)
        assert texts_of(tmp_path / "Inbox") == texts_of(tmp_path) == [f"s\n\nHello\n\n{prose}"] * 2


@pytest.mark.parametrize("name", ["Inbox", "In.mbox"])
def test_an_mbox_with_carriage_returns_alone(tmp_path, name):
    raw = ENVELOPE + b"Subject: s\n\nbody\n\n"
    (tmp_path / name).write_bytes(raw.replace(b"\n", b"\r") * 2)
    assert texts_of(tmp_path / name) == ["s\n\nbody"] * 2


def test_mail_without_an_ending_is_known_by_any_header_that_a_program_writes(tmp_path):
    head = b"Date: 3 Mar 2025\nSubject: s\n t\nMIME-Version: 1.0\n"
    (tmp_path / "1").write_bytes(head + b"Content-Transfer-Encoding: base64\n\nYm9keQ==\n")
    assert texts_of(tmp_path / "1") == texts_of(tmp_path) == ["s t\n\nbody"]
    (tmp_path / "1").write_text(prose := "Received: 5 boxes. All fine\nand more")
    assert read_text(tmp_path / "1") == prose


def test_a_quoted_from_line_is_unquoted(tmp_path):
    (tmp_path / "a.mbox").write_bytes(ENVELOPE + b"Subject: s\n\n>From here\n>>From there\n")
    assert read_text(tmp_path / "a.mbox") == "s\n\nFrom here\n>From there"


@pytest.mark.parametrize(
    ("header", "is_deleted"),
    [
        (b"X-Mozilla-Status: 0009", True),
        (b"X-Mozilla-Status: 801d", True),
        (b"X-Mozilla-Status2: 00200000", True),
        (b"X-Status: AD", True),
        (b"X-Evolution: 00000001-0012", True),
        (b"X-IMAP: 1234567890 0000000007", True),
        (b"X-Mozilla-Status: 8087", False),
        (b"X-Mozilla-Status2: 10100000", False),
        (b"X-Status: Delivered", False),
        (b"X-Evolution: 00000002-0010", False),
        (b"\nX-Status: D", False),
    ],
)
def test_deleted_messages_of_an_mbox_are_skipped(tmp_path, caplog, header, is_deleted):
    caplog.set_level("INFO", "ngraph")
    (tmp_path / "Inbox").write_bytes(ENVELOPE + b"Subject: s\n%b\n\nbody\n" % header)
    assert len(texts_of(tmp_path / "Inbox")) == (not is_deleted)
    assert ("skipped 1 message(s)" in caplog.text) == is_deleted


def test_a_maildir_without_its_deleted_messages_or_empty_folders(tmp_path):
    box = mailbox.Maildir(tmp_path / "box")
    for name in ("1:2,S", "2:2,ST", "3;2,T", "4.T", ".5"):
        (tmp_path / "box" / "cur" / name).write_bytes(b"Subject: " + name[:1].encode())
    box.add_folder("Junk").add(b"Subject: junk")
    assert texts_of(tmp_path / "box") == ["1", "4"]
    (tmp_path / "box" / "new").rmdir()
    assert texts_of(tmp_path / "box") == ["1", "4"]


def test_a_profile_holds_more_than_mail(tmp_path):
    (tmp_path / "Inbox").write_bytes(ENVELOPE + b"Subject: s\n")
    (tmp_path / "1.emlx").write_bytes(b"14   \nSubject: e\n\nb\n<?xml version='1.0'?><plist/>")
    (tmp_path / "2").write_bytes(b"Return-Path: <ann@example.org>\nSubject: r\n")
    for name in ("Inbox.msf", "msgFilterRules.dat", "popstate.dat", "table_of_contents"):
        (tmp_path / name).write_text('version="9"')
    (tmp_path / "loop").symlink_to(tmp_path)
    assert [mail_text(raw) for _, raw in read_messages(tmp_path)] == ["e\n\nb", "r", "s"]
    assert read_table(tmp_path).column("text") == ["e\n\nb", "r", "s"]
    assert list(read_messages(tmp_path / "Inbox.msf")) == []


@pytest.mark.parametrize(
    ("label", "part"),
    [
        ("gb2312", "喆"),
        ("iso-8859-1", "It’s “only” 20 €"),
        ("iso-8859-8-i", "המעבורת"),
        ("ks_c_5601-1987", "똠방"),
        ("shift_jis", "①"),
        ("windows-874", "เรือ"),
    ],
)
def test_charset_labels_mean_what_they_do_in_a_browser(label, part):
    subject, body = read_text(CASES / f"mail-charset-{label}.eml").split("\n\n")
    assert subject == body
    assert part in body
    assert not any(letter == "\ufffd" or "\x80" <= letter <= "\x9f" for letter in body)


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("gb2312", "gb18030", "渡轮 😀"),
        ("x-sjis", "cp932", "フェリー"),
        ("iso-2022-kr", "iso2022_kr", "배는 정오에"),
        ("utf-7", "utf-7", "Grüße"),
        ("utf-16", "utf-16", "Grüße"),
        ("ibm850", "cp850", "Grüße"),
        ("us-ascii", "utf-8", "Grüße"),
        ("us-ascii", "cp1252", "café"),
        ("made-up", "utf-8", "Grüße"),
        ("utf-8", "cp1252", "Die Fähre fährt heute später, schöne Grüße aus Köln"),
    ],
)
def test_other_and_wrong_labels(label, codec, text):
    data = base64.b64encode(text.encode(codec)).decode()
    raw = f"Subject: =?{label}?B?{data}?=\nContent-Type: text/plain; charset={label}\n"
    assert mail_text(f"{raw}Content-Transfer-Encoding: base64\n\n{data}".encode()) == (
        f"{text}\n\n{text}"
    )


def test_subjects_and_stray_bytes():
    assert mail_text(b"Subject: Re: =?utf-8?q?K=C3?=\n =?UTF-8?Q?=B6ln?= now") == "Re: Köln now"
    assert mail_text("Subject: à =?latin1*fr?q?=E9t=E9?=".encode()) == "à été"
    assert (
        mail_text("Subject: Да\nContent-Type: text/plain; charset=koi8-r".encode("koi8-r")) == "Да"
    )
    assert mail_text("\nGrüße ".encode() + b"\xff") == "Grüße \ufffd"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("with-bom", "Ferry\n\nferry at noon"),
        ("base64-padded-twice", "s\n\nferry at noon and at six"),
        ("base64-trailing-space", "s\n\nferry at noon"),
        ("base64-with-list-footer", "s\n\nferry at noon"),
    ],
)
def test_awkward_messages_are_decoded_whole(name, text):
    raw = (CASES / f"mail-{name}.eml").read_bytes()
    assert texts_of(CASES / f"mail-{name}.eml") == [text]
    assert filter_text(raw).endswith(text)
    assert filter_text(add_verdict(raw, "no")) == filter_text(raw)


def test_a_message_is_decoded_before_it_is_cut():
    raws = [path.read_bytes() for path in CASES.glob("spam-base64-over-64k-*.eml")]
    control, other = (filter_text(raw).partition("\n\n")[2][:1400] for raw in raws)
    assert control == other
    assert control.startswith("Click here now")
    image = b"--b\nContent-Type: image/png\n\n" + b"QUJD\n" * 30_000
    html = b"--b\nContent-Type: text/html\n\n<style>%b</style>Late text" % (b"p {}\n" * 30_000)
    head = b"Content-Type: multipart/mixed; boundary=b\n\n"
    assert filter_text(head + image + html).endswith("\nLate text")


def test_our_own_bugs_are_not_taken_for_broken_mail(monkeypatch):
    monkeypatch.setattr("ngraph.io.reading.mail.visible_paragraphs", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        mail_text(b"Content-Type: text/html\n\nx")


PIECES = [
    *(b"\n", b"\r\n", b" ", b"\xff", b"\0", b"=", b"QUJD", b"Q", b"--b\n", b"<a b='", b"?="),
    *(b"\nSubject: ", b"=?utf-8?b?", b"=?utf-32?q?", b"=?*?q?", b"&#" + b"9" * 5000, b"text/html"),
    *(b"\nContent-Type: ", b"multipart/mixed; boundary=b", b"message/rfc822", b"; charset="),
    *(b"; charset*=\xff''a", b"message/delivery-status", b"utf-7", b"utf-16", b"iso-2022-jp"),
    *(b"\nContent-Transfer-Encoding: ", b"base64", b"uuencode", b"quoted-printable"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map(b"".join))
def test_any_bytes_give_a_text_that_a_status_header_does_not_change(rest):
    raw = b"From: ann" + rest
    assert filter_text(ENVELOPE + b"Status: RO\n" + raw) == filter_text(raw)


LATIN = "From: ann@example.org\nSubject: Köln\nContent-Type: text/plain; charset=iso-8859-1\n"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
@pytest.mark.parametrize("name", ["saved.eml", "saved.mbox", "saved"])
def test_mail_that_an_editor_saved_as_unicode(tmp_path, encoding, name):
    plain = f"MIME-Version: 1.0\n{LATIN}\nGrüße\n"
    quoted = f"{LATIN}Content-Transfer-Encoding: quoted-printable\n\nGr=FC=DFe\n"
    envelope = ENVELOPE.decode()
    content = plain if name == "saved.eml" else f"{envelope}{plain}\n{envelope}{quoted}"
    (tmp_path / name).write_bytes(f"\ufeff{content}".replace("\n", "\r\n").encode(encoding))
    assert texts_of(tmp_path / name) == ["Köln\n\nGrüße"] * (1 if name == "saved.eml" else 2)
    for _, raw in read_messages(tmp_path / name):
        assert is_message(raw)
        assert filter_text(raw).endswith("Köln\n\nGrüße")


@pytest.mark.parametrize("start", [b"\n", b"\r\n \r\n", b"\xef\xbb\xbf\n"])
def test_blank_lines_above_the_header(start):
    raw = b"X-Id: 1\n 2\nSubject: Hi\nContent-Transfer-Encoding: base64\n\nSGVsbG8=\n"
    assert mail_text(start + raw) == "Hi\n\nHello"
    assert filter_text(start + raw) == filter_text(raw)


def test_a_message_without_headers_keeps_its_first_line():
    assert mail_text(b"\nNote: bring cake\n\nThanks") == "Note: bring cake\n\nThanks"


@pytest.mark.parametrize(
    ("parameters", "body", "text"),
    [
        ("format=flowed", "The ferry \nis late.\n\nSorry", "The ferry is late.\n\nSorry"),
        ('Format="Flowed";\n DelSp=Yes', "渡し船は \n遅れ  \nます", "渡し船は遅れ ます"),
        ("format=flowed", "> a \n> b \n>> c \n>> d\n>\ne", "> a b \n>> c d\n>\ne"),
        ("format=flowed", "a\n From here\n >b \n-- \nAnn", "a\nFrom here\n>b \n-- \nAnn"),
        ("format=fixed", "The ferry \nis late.", "The ferry \nis late."),
    ],
)
def test_flowed_lines_are_joined(parameters, body, text):
    assert mail_text(f"Content-Type: text/plain; {parameters}\n\n{body}\n".encode()) == text
