pos(count([p,q,r,s,t,u,v], 7)). neg(count([p], 0)).
