package io.penstock.source.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.source.Position;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How far each file has been loaded, which table's load is under way, and which columns' types were guessed. */
final class FilePosition implements Position {
    static final FilePosition START = new FilePosition(null, null, null);

    private static final int VERSION = 1;

    /** A list that positions share, newest first, so that making one costs the same however many files there are. */
    private record Link<T>(T item, @Nullable Link<T> older) {
        static <T> List<T> oldestFirst(@Nullable Link<T> newest) {
            List<T> items = new ArrayList<>();
            for (Link<T> link = newest; link != null; link = link.older) {
                items.add(link.item);
            }
            Collections.reverse(items);
            return items;
        }
    }

    /** A column whose type nobody chose. The target table cannot tell that afterwards. */
    record Guess(String table, String column, DataType.Kind kind) {}

    private final @Nullable Link<Bookmark> bookmarks;
    private final @Nullable Link<Guess> guesses;
    private final @Nullable String loading;

    private FilePosition(@Nullable Link<Bookmark> bookmarks, @Nullable Link<Guess> guesses, @Nullable String loading) {
        this.bookmarks = bookmarks;
        this.guesses = guesses;
        this.loading = loading;
    }

    FilePosition with(Bookmark bookmark) {
        boolean replaces = bookmarks != null && bookmarks.item().file().equals(bookmark.file());
        Link<Bookmark> older = bookmarks != null && replaces ? bookmarks.older() : bookmarks;
        return new FilePosition(new Link<>(bookmark, older), guesses, loading);
    }

    FilePosition with(Guess guess) {
        return new FilePosition(bookmarks, new Link<>(guess, guesses), loading);
    }

    FilePosition started(TableName table) {
        return new FilePosition(bookmarks, guesses, table.name());
    }

    FilePosition finished() {
        return new FilePosition(bookmarks, guesses, null);
    }

    /** Whether the table's load has started, and not yet finished. */
    boolean isLoading(TableName table) {
        return table.name().equals(loading);
    }

    /** The latest bookmark of each file, by its name. */
    Map<String, Bookmark> bookmarks() {
        Map<String, Bookmark> latest = new LinkedHashMap<>();
        Link.oldestFirst(bookmarks).forEach(bookmark -> latest.put(bookmark.file(), bookmark));
        return latest;
    }

    /** The latest guess at each column. */
    Collection<Guess> guesses() {
        Map<List<String>, Guess> latest = new LinkedHashMap<>();
        Link.oldestFirst(guesses).forEach(guess -> latest.put(List.of(guess.table(), guess.column()), guess));
        return latest.values();
    }

    @Override
    public String describe() {
        if (bookmarks == null) {
            return "before the first file";
        }
        Bookmark last = bookmarks.item();
        return last.isFinished() ? "the end of " + last.file() : last.file() + " after record " + last.records();
    }

    @Override
    public SavedState save() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            writeText(out, requireNonNullElse(loading, ""));
            Collection<Bookmark> files = bookmarks().values();
            out.writeInt(files.size());
            for (Bookmark bookmark : files) {
                writeText(out, bookmark.file());
                out.writeLong(bookmark.records());
                out.writeLong(bookmark.checksum());
                DataFile.Stamp stamp = bookmark.finishedAs();
                out.writeBoolean(stamp != null);
                if (stamp != null) {
                    out.writeLong(stamp.size());
                    out.writeLong(stamp.modifiedNanos());
                }
            }
            Collection<Guess> columns = guesses();
            out.writeInt(columns.size());
            for (Guess guess : columns) {
                writeText(out, guess.table());
                writeText(out, guess.column());
                writeText(out, guess.kind().name());
            }
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return new SavedState(VERSION, Bytes.wrap(bytes.toByteArray()));
    }

    static FilePosition restore(SavedState state) {
        try (DataInputStream in =
                new DataInputStream(state.readableUpTo(VERSION).asStream())) {
            String loading = readText(in);
            FilePosition position = loading.isEmpty() ? START : START.started(TableName.of(loading));
            for (int left = in.readInt(); left > 0; left--) {
                position = position.with(new Bookmark(
                        readText(in),
                        in.readLong(),
                        in.readLong(),
                        in.readBoolean() ? new DataFile.Stamp(in.readLong(), in.readLong()) : null));
            }
            for (int left = in.readInt(); left > 0; left--) {
                position = position.with(new Guess(readText(in), readText(in), DataType.Kind.valueOf(readText(in))));
            }
            return position;
        } catch (IOException | IllegalArgumentException e) {
            throw PenstockException.external("The saved position is not one of the file source")
                    .remedy("Give this pipeline a state folder of its own, or start over with penstock reset.")
                    .because(e);
        }
    }

    /** Not writeUTF, which a long name in a header would overflow. */
    private static void writeText(DataOutputStream out, String text) throws IOException {
        byte[] utf8 = text.getBytes(UTF_8);
        out.writeInt(utf8.length);
        out.write(utf8);
    }

    private static String readText(DataInputStream in) throws IOException {
        return new String(in.readNBytes(in.readInt()), UTF_8);
    }
}
