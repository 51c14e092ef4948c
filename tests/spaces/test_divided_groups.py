"""A query on a number can divide the groups that are counted, and the space then says so."""

import pyconcept as pc


def test_a_note_explains_a_count_that_a_query_raises():
    space = pc.version_space(pc.parse("attribute X: number\n- <2>\n+ <60>"))
    divided, whole = space.where("specializes (X >= 50)"), space.where("specializes (X >= 10)")
    assert divided.count() > space.count() == whole.count()
    assert "divided further" in divided.notes[-1]
    assert not any("divided further" in note for note in space.notes + whole.notes)
