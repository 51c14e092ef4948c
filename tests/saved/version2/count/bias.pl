head_pred(count,2).    type(count,(list,int)).    direction(count,(in,out)).
body_pred(tail,2).     type(tail,(list,list)).    direction(tail,(in,out)).
body_pred(empty,1).    type(empty,(list,)).       direction(empty,(in,)).
body_pred(zero,1).     type(zero,(int,)).         direction(zero,(out,)).
body_pred(plus_one,2). type(plus_one,(int,int)).  direction(plus_one,(in,out)).
enable_recursion.
