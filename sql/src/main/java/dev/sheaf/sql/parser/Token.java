package dev.sheaf.sql.parser;

import dev.sheaf.sql.ast.SourceSpan;

/** @param text in lower case for a word, and without its quotes for a string or a quoted name */
record Token(TokenType type, String text, SourceSpan span) {
    enum TokenType {
        WORD,
        QUOTED,
        STRING,
        NUMBER,
        SYMBOL,
        END
    }

    boolean is(String keywordOrSymbol) {
        return (type == TokenType.WORD || type == TokenType.SYMBOL) && text.equals(keywordOrSymbol);
    }
}
