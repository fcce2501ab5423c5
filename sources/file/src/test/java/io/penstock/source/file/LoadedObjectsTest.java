package io.penstock.source.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.spi.type.Bytes;
import io.penstock.testkit.Frozen;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoadedObjectsTest {
    private static ListedObject object(int number, String etag) {
        return new ListedObject("year=2025/month=03/part-" + number + ".csv", 10, ListedObject.versionOf(etag));
    }

    private static FileProgress finished(ListedObject object, long records) {
        return new FileProgress(object.key(), object.key(), 0, records, 0, -records, object.stamp());
    }

    @Test
    void aSavedPositionKnowsEachObjectAsItWasLastLoadedAndOnlyGrowsAtItsEnd() {
        FilePosition earlier = FilePosition.START;
        for (int number = 0; number < 10_000; number++) {
            earlier = earlier.retiring(finished(object(number, "a"), number));
        }
        FilePosition later = earlier.retiring(finished(object(7, "b"), 99));

        Function<ListedObject, Optional<FileProgress>> index =
                FilePosition.restore(later.save()).objects().index();

        assertThat(index.apply(object(9999, "a"))).contains(finished(object(9999, "a"), 9999));
        assertThat(index.apply(object(7, "a"))).contains(finished(object(7, "b"), 99));
        assertThat(index.apply(object(10_000, "a"))).isEmpty();
        assertThat(FilePosition.restore(earlier.save()).objects().index().apply(object(7, "a")))
                .contains(finished(object(7, "a"), 7));
        Bytes saved = earlier.save().bytes();
        assertThat(saved.length()).isLessThan(33 * 10_000);
        assertThat(later.save().bytes().slice(100, saved.length() - 100))
                .isEqualTo(saved.slice(100, saved.length() - 100));
    }

    @Test
    void theObjectsThatEachReleaseLoadedAreKnown() {
        FileProgress loaded = finished(object(1, "a"), 5);

        assertThat(Frozen.states("objects", FilePosition.START.retiring(loaded).save()))
                .allSatisfy(state -> assertThat(
                                FilePosition.restore(state).objects().index().apply(object(1, "a")))
                        .contains(loaded));
    }

    @Test
    void aListGivesItsObjectsBackAndSpreadsItsSample() {
        List<ListedObject> objects = IntStream.range(0, 1000)
                .mapToObj(number ->
                        new ListedObject("é/" + Character.toString(0x1F600 + number % 3) + number, number, -number))
                .toList();
        ObjectList list = new ObjectList();
        objects.forEach(list::add);

        assertThat(list.iterator()).toIterable().containsExactlyElementsOf(objects);
        assertThat(list.spread(4)).map(ListedObject::size).containsExactly(0L, 250L, 500L, 750L);
    }
}
