package io.penstock.expression.value;

/** A fault in the text of an expression. Its message reads on from the key that holds the text. */
public final class ExpressionException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    private String place = "";

    public ExpressionException(String problem) {
        super(problem);
    }

    /** Says where, both counted from 1, unless a narrower place is known. */
    public ExpressionException at(int line, int column) {
        place = place.isEmpty() ? " at line " + line + ", column " + column : place;
        return this;
    }

    @Override
    public String getMessage() {
        return "has an error" + place + ": " + super.getMessage();
    }
}
