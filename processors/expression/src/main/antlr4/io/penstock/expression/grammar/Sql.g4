// Penstock's queries and expressions. It needs no full-context prediction, so parsing takes linear time.
grammar Sql;

options { caseInsensitive = true; }

wholeQuery
    : SELECT item (',' item)* FROM source
      (WHERE where=expression)?
      (GROUP BY groups+=expression (',' groups+=expression)*)?
      (HAVING having=expression)?
      ';'? EOF
    ;

wholeExpression : expression EOF ;

item
    : (qualifier=name '.')? '*' (EXCEPT '(' excepted+=name (',' excepted+=name)* ')')?  # star
    | expression (AS? alias=name)?                                                      # computed
    ;

source
    : (stream=name | window=name '(' stream=name (',' expression)+ ')') (AS? alias=name)?
    ;

expression
    : value predicate?           # tested
    | NOT expression             # not
    | expression AND expression  # and
    | expression OR expression   # or
    ;

predicate
    : operator=('=' | '==' | '!=' | '<>' | '<' | '<=' | '>' | '>=') value  # comparison
    | NOT? BETWEEN value AND value                                        # between
    | NOT? IN '(' expression (',' expression)* ')'                        # in
    | NOT? operator=(LIKE | ILIKE) value                                  # like
    | IS NOT? NULL                                                        # isNull
    ;

value
    : primary                                 # plain
    | '-' value                               # negation
    | value operator=('*' | '/' | '//' | '%') value  # arithmetic
    | value operator=('+' | '-') value        # arithmetic
    | value '||' value                        # concatenation
    ;

primary
    : literal=(INTEGER | DECIMAL | FLOAT | STRING | TRUE | FALSE | NULL)                  # literal
    | (DURATION | INTERVAL (INTEGER | STRING) IDENTIFIER)                                 # interval
    | CASE subject=expression? (WHEN whens+=expression THEN thens+=expression)+
      (ELSE otherwise=expression)? END                                                    # case
    | (CAST | TRY_CAST) '(' expression AS type ')'                                        # cast
    | name '(' ('*' | expression (',' expression)*)? ')'                                  # call
    | name                                                                                # column
    | '(' expression ')'                                                                  # parenthesized
    | primary '.' name '(' expression? ')'                                                # method
    | primary '.' key                                                                     # member
    | primary '[' expression ']'                                                          # subscript
    | primary ':' key                                                                     # path
    | primary '::' type                                                                   # postfixCast
    ;

type : IDENTIFIER ('(' INTEGER (',' (INTEGER | STRING))? ')')? ;

// A key in JSON may be any word.
key : name | STRING | AND | AS | BETWEEN | BY | CASE | CAST | ELSE | EXCEPT | FALSE | FROM | GROUP | HAVING | ILIKE | IN | INTERVAL
    | IS | LIKE | NOT | NULL | OR | SELECT | THEN | TRUE | WHEN | WHERE | END ;

name : IDENTIFIER | QUOTED ;

AND : 'and' ;
AS : 'as' ;
BETWEEN : 'between' ;
BY : 'by' ;
CASE : 'case' ;
CAST : 'cast' ;
ELSE : 'else' ;
END : 'end' ;
EXCEPT : 'except' ;
FALSE : 'false' ;
FROM : 'from' ;
GROUP : 'group' ;
HAVING : 'having' ;
ILIKE : 'ilike' ;
IN : 'in' ;
INTERVAL : 'interval' ;
IS : 'is' ;
LIKE : 'like' ;
NOT : 'not' ;
NULL : 'null' ;
OR : 'or' ;
SELECT : 'select' ;
THEN : 'then' ;
TRUE : 'true' ;
TRY_CAST : 'try_cast' ;
WHEN : 'when' ;
WHERE : 'where' ;

DURATION : DIGITS ('ms' | [smhd]) ;
FLOAT : DIGITS ('.' DIGITS)? 'e' [+-]? DIGITS ;
DECIMAL : DIGITS '.' DIGITS ;
INTEGER : DIGITS ;
STRING : '\'' (~'\'' | '\'\'')* '\'' ;
QUOTED : '"' (~'"' | '""')+ '"' | '`' (~'`' | '``')+ '`' ;
IDENTIFIER options { caseInsensitive = false; } : [\p{L}_] [\p{L}\p{N}_$]* ;

COMMENT : ('--' ~[\r\n]* | '/*' .*? '*/') -> skip ;
SPACE : [ \t\r\n]+ -> skip ;
UNKNOWN : . ;

fragment DIGITS : [0-9]+ ;
