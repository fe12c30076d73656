from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from oresund.malmo import xml_tree


def rewritten(xml):
    return "".join(map(xml_tree.write, xml_tree.read(xml).children))


@pytest.mark.parametrize(
    ("given_text", "written"),
    [  # each as Malmo's own client wrote it
        ("<a>x<b/>y</a>", "<a>xy<b/></a>"),
        ("<a b='1'c=\"'\"></wrong>", '<a b="1" c="&apos;"/>'),
        ("<a>R & D &#65; &nope;</a>", "<a>R &amp; D A &amp;nope;</a>"),
        ("<a><!-- c -- d --><![CDATA[<q>]]><?pi?></a>", "<a>&lt;q&gt;<!-- c -- d --></a>"),
        ("<a>  </a>", "<a>&#32; </a>"),
        ("\ufeff <?xml version='1.0'?><a/>", "<a/>"),
        ("<!DOCTYPE a [<!ENTITY x 'y'>]><a>&x;</a>", "<a>&amp;x;</a>"),
    ],
)
def test_reads_what_boost_reads(given_text, written):
    assert rewritten(given_text) == written


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ("<a>\n<b>", "line 2: <b> is never closed"),
        ("<a>\n\n<b c=1/></a>", "line 3: cannot read the tag that begins '<b c=1/>"),
        ("<a/>x", "'x' is outside every element"),
        ("<a>" * 100, "nested more than 64 deep"),
    ],
)
def test_says_where_it_cannot_read(xml, message):
    with pytest.raises(RuntimeError, match=message):
        xml_tree.read(xml)


def test_what_is_read_can_be_sent():
    assert rewritten("<a>&#xD800;&#233;</a>").encode() == "<a>?é</a>".encode()


def test_elements_go_back_on_their_lines():
    root = xml_tree.read('<?xml?>\n<a>\n<b c="1\n2"/>\n\n<d/></a>').need("a")
    root.add("new")
    lines = {
        each.tag: each.sourceline for each in etree.XML(xml_tree.write_keeping_lines(root)).iter()
    }
    assert lines == {"a": 2, "b": 4, "d": 6, "new": 6}


@given(st.text("a&<>\"' ;#é"), st.text("a&<>\"' ;#é"))
def test_a_strict_parser_reads_what_is_written(text, value):
    written = xml_tree.write(xml_tree.Node("a", {"b": value}, text))
    element = etree.XML(written)
    assert (element.text or "", element.get("b")) == (text, value)
    assert rewritten(written) == written


@given(st.lists(st.sampled_from("< > </ /> a b=' ' \" <!-- --> <? ?> &# ; 9 <![CDATA[".split())))
def test_anything_is_read_or_refused(pieces):
    with suppress(xml_tree.MalformedError):
        once = rewritten("".join(pieces))
        assert rewritten(once) == once
