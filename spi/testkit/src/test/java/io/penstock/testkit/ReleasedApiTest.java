package io.penstock.testkit;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A plugin that was compiled against any release's SPI must link against this one. */
class ReleasedApiTest {
    private static final Path SOURCES = Path.of("../api/src/main/java");
    private static final String FILE = "signatures.txt";
    private static final String DEMANDS = " demands ";

    private final List<String> current = signatures();

    private Stream<List<String>> releases() {
        return Frozen.folders("api", folder -> Files.write(folder.resolve(FILE), current)).stream()
                .map(folder -> assertDoesNotThrow(() -> Files.readAllLines(folder.resolve(FILE))));
    }

    @Test
    void allThatWasReleasedIsStillThere() {
        assertThat(releases().flatMap(List::stream).filter(line -> !line.contains(DEMANDS) && !current.contains(line)))
                .as("what is gone, or has changed")
                .isEmpty();
    }

    @Test
    void noReleasedTypeDemandsAnotherMethodOfItsImplementations() {
        assertThat(releases()
                        .flatMap(released -> current.stream()
                                .filter(line -> line.contains(DEMANDS) && !released.contains(line))
                                .filter(line ->
                                        released.contains(line.substring(0, line.indexOf(DEMANDS)) + " is open"))))
                .as("methods that need a default")
                .isEmpty();
    }

    private static List<String> signatures() {
        try (Stream<Path> files = assertDoesNotThrow(() -> Files.walk(SOURCES))) {
            return files.map(file -> SOURCES.relativize(file).toString().replace('/', '.'))
                    .filter(name -> name.endsWith(".java") && !name.endsWith("package-info.java"))
                    .map(name -> assertDoesNotThrow(() -> Class.forName(name.replaceFirst("\\.java$", ""))))
                    .flatMap(ReleasedApiTest::signaturesOf)
                    .map(line -> line.replaceAll("io\\.penstock\\.spi\\.|java\\.lang\\.", ""))
                    .sorted()
                    .distinct()
                    .toList();
        }
    }

    private static Stream<String> signaturesOf(Class<?> type) {
        if (!Modifier.isPublic(type.getModifiers())) {
            return Stream.empty();
        }
        List<String> facts = new ArrayList<>();
        facts.add(
                type.isInterface()
                        ? " is an interface"
                        : " is a " + type.getGenericSuperclass().getTypeName());
        if (!Modifier.isFinal(type.getModifiers()) && !type.isSealed()) {
            facts.add(" is open");
        }
        Stream.of(type.getGenericInterfaces()).forEach(parent -> facts.add(" is a " + parent.getTypeName()));
        for (Field field : type.getFields()) {
            facts.add(has(field, field.getName() + ": " + field.getGenericType().getTypeName()));
        }
        for (Constructor<?> constructor : type.getConstructors()) {
            facts.add(has(constructor, "new" + list(constructor.getGenericParameterTypes())));
        }
        for (Method method : type.getMethods()) {
            String signature = method.getName() + list(method.getGenericParameterTypes()) + ": "
                    + method.getGenericReturnType().getTypeName()
                    + (method.getExceptionTypes().length == 0 ? "" : " throws " + list(method.getExceptionTypes()));
            if (Modifier.isAbstract(method.getModifiers())) {
                facts.add(DEMANDS + signature);
            }
            if (method.getDeclaringClass().getName().startsWith("io.penstock.") && !method.isSynthetic()) {
                facts.add(has(method, signature));
            }
        }
        return Stream.concat(
                facts.stream().map(type.getName()::concat),
                Stream.of(type.getDeclaredClasses()).flatMap(ReleasedApiTest::signaturesOf));
    }

    private static String has(Member member, String signature) {
        return (Modifier.isStatic(member.getModifiers()) ? " has static " : " has ") + signature;
    }

    private static String list(Type[] types) {
        return Stream.of(types).map(Type::getTypeName).collect(joining(", ", "(", ")"));
    }
}
