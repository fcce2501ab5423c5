package io.penstock.format.cell;

/** The start of a cell of a sample, and its place. */
record SampledCell(String text, String place) {
    private static final int LONGEST = 200;

    static SampledCell of(Cell cell, String place) {
        String text = cell.text();
        return new SampledCell(text.substring(0, Math.min(text.length(), LONGEST)), place);
    }

    String shown() {
        return Cell.show(text);
    }

    @Override
    public String toString() {
        return shown() + " at " + place;
    }
}
