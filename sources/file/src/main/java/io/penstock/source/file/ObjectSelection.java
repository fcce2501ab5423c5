package io.penstock.source.file;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The objects that a path names, be it a glob, a folder or one key. */
record ObjectSelection(S3Bucket bucket, ObjectPath path, FileKinds kinds) {

    /** Gives each object that is data, in the store's order. Unless it may find none, it fails if there is none. */
    void forEach(boolean mayFindNone, Consumer<ListedObject> data) {
        if (path.isGlob()) {
            Predicate<String> matches = path.glob().asMatchPredicate();
            sort(
                    bucket.list(path).filter(object -> matches.test(path.nameOf(object))),
                    path,
                    kinds::isDataInGlob,
                    mayFindNone,
                    data);
            return;
        }
        ObjectPath folder = path.rest().isEmpty() ? path : path.asFolder();
        single().ifPresentOrElse(
                        data, () -> sort(bucket.list(folder), folder, kinds::isDataInFolder, mayFindNone, data));
    }

    /** An object that may not be read shows only in a listing. */
    private Optional<ListedObject> single() {
        return path.rest().isEmpty()
                ? Optional.empty()
                : bucket.find(path)
                        .or(() -> bucket.list(path)
                                .filter(object -> path.nameOf(object).equals(path.rest()))
                                .findFirst());
    }

    private void sort(
            Stream<ListedObject> objects,
            ObjectPath within,
            Predicate<String> isData,
            boolean mayFindNone,
            Consumer<ListedObject> data) {
        List<String> named = new ArrayList<>();
        long others = 0;
        boolean hasData = false;
        for (Iterator<ListedObject> all = objects.iterator(); all.hasNext(); ) {
            ListedObject object = all.next();
            String name = within.nameOf(object);
            if (!object.key().endsWith("/") && !ObjectPath.isHidden(name) && isData.test(name)) {
                hasData = true;
                data.accept(object);
            } else if (!name.isEmpty() && others++ < FileKinds.MOST_NAMED) {
                named.add(name);
            }
        }
        if (!mayFindNone) {
            kinds.requireData(hasData, named, others);
        }
    }
}
