% What a Popper bias file means by bad_body(Relation, Arguments). It is added to that file.

#defined bad_body/2.

:- bad_body(Relation, Arguments), body_literal(_, Relation, _, Arguments).
