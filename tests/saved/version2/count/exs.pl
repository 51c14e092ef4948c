pos(count([a,b], 2)). pos(count([c,d,e], 3)). pos(count([a,b,c,d,e], 5)).
neg(count([a,b], 1)). neg(count([a,b], 3)). neg(count([c,d,e], 2)).
