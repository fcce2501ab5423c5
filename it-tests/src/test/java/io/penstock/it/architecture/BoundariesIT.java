package io.penstock.it.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import io.penstock.it.fixture.Penstock;
import io.penstock.spi.Plugin;
import io.penstock.spi.writer.Writer;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** Checks the classes that the tarball ships, so that a new plugin is covered as soon as it is packed. */
class BoundariesIT {
    private static final Path HOME = Penstock.installed().home();

    private static final Map<Path, JavaClasses> IMPORTED = new HashMap<>();

    @AfterAll
    static void releaseClasses() {
        IMPORTED.clear();
    }

    private static JavaClasses classesIn(Path folder) throws IOException {
        if (!IMPORTED.containsKey(folder)) {
            IMPORTED.put(folder, importFrom(folder));
        }
        return IMPORTED.get(folder);
    }

    private static JavaClasses importFrom(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return new ClassFileImporter()
                    .importUrls(
                            files.filter(file -> file.getFileName().toString().matches("penstock-.*\\.jar"))
                                    .map(BoundariesIT::contentOf)
                                    .toList());
        }
    }

    private static URL contentOf(Path jar) {
        try {
            return URI.create("jar:" + jar.toUri() + "!/").toURL();
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void theSpiNeedsOnlyTheJdkJSpecifyAndSlf4j() throws IOException {
        classes()
                .that()
                .resideInAPackage("io.penstock.spi..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("io.penstock.spi..", "java..", "org.jspecify..", "org.slf4j..")
                .check(classesIn(HOME.resolve("lib")));
    }

    @Test
    void coreKnowsNoPluginAndNoClickHouse() throws IOException {
        noClasses()
                .should()
                .dependOnClassesThat()
                .haveNameMatching("io\\.penstock\\.(?!(runtime|cli|tql|spi)\\.).*|com\\.clickhouse\\..*")
                .check(classesIn(HOME.resolve("lib")));
        assertThat(HOME.resolve("lib").toFile().list())
                .noneMatch(jar -> jar.matches("penstock-(?!(runtime|cli|tql|spi)-\\d).*|.*clickhouse.*"));
    }

    @Test
    void theRuntimeKnowsNeitherTheCommandsNorTheImporter() throws IOException {
        JavaClasses core = classesIn(HOME.resolve("lib"));
        noClasses()
                .that()
                .resideInAPackage("io.penstock.runtime..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.penstock.cli..", "io.penstock.tql..", "picocli..", "ch.qos.logback..")
                .check(core);
        noClasses()
                .that()
                .resideInAPackage("io.penstock.tql..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.penstock.cli..")
                .check(core);
    }

    @Test
    void theConnectZipShipsTheRuntimeAloneAndNoSource() throws IOException {
        Path zip = Path.of(
                System.getProperty("penstock.root"),
                "distribution/target/penstock-connect-" + System.getProperty("penstock.version") + ".zip");
        try (ZipFile files = new ZipFile(zip.toFile())) {
            assertThat(files.stream()
                            .map(entry -> Path.of(entry.getName()).getFileName().toString()))
                    .anyMatch(name -> name.startsWith("penstock-runtime-"))
                    .noneMatch(name -> name.matches("(penstock-(cli|tql|source)|picocli|logback)-.*"));
        }
    }

    @Test
    void onlyWiringTouchesTheInjector() throws IOException {
        noClasses()
                .that()
                .doNotHaveFullyQualifiedName("io.penstock.runtime.context.Wiring")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("com\\.google\\.inject\\.(Injector|Guice)")
                .check(classesIn(HOME));
    }

    @Test
    void theRuntimeSeesAWriterOneRoleAtATime() throws IOException {
        noClasses()
                .that()
                .resideInAnyPackage("io.penstock.runtime..", "io.penstock.cli..")
                .and()
                .resideOutsideOfPackages("io.penstock.runtime.target", "io.penstock.runtime.plugin")
                .should()
                .dependOnClassesThat()
                .areAssignableTo(Writer.class)
                .check(classesIn(HOME.resolve("lib")));
    }

    @Test
    void aSourceLibraryKnowsNoSource() throws IOException {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.penstock.source..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.penstock.source..")
                .check(classesIn(HOME));
    }

    @Test
    void noTwoClassesShareAName() throws IOException {
        assertThat(classesIn(HOME).stream().filter(JavaClass::isTopLevelClass).map(JavaClass::getSimpleName))
                .filteredOn(name -> !name.equals("package-info"))
                .doesNotHaveDuplicates();
    }

    @Test
    void aPluginNeedsNeitherCoreNorAnotherPlugin() throws IOException {
        assertThat(HOME.resolve("plugins").toFile().listFiles())
                .hasSizeGreaterThan(3)
                .allSatisfy((ThrowingConsumer<File>) folder -> {
                    JavaClasses own = classesIn(folder.toPath());

                    assertThat(own)
                            .filteredOn(type -> type.isAssignableTo(Plugin.class)
                                    && !type.getModifiers().contains(JavaModifier.ABSTRACT))
                            .as("plugins in %s", folder)
                            .hasSize(1);
                    assertThat(own.stream()
                                    .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                                    .map(dependency -> dependency
                                            .getTargetClass()
                                            .getBaseComponentType()
                                            .getName()))
                            .filteredOn(name -> name.startsWith("io.penstock.") && !name.startsWith("io.penstock.spi."))
                            .allMatch(own::contain)
                            .noneMatch(name -> name.matches("io\\.penstock\\.(runtime|cli|tql)\\..*"));
                });
    }

    /** The SPI's root package is its front door and its common ground at once, so its classes count one by one. */
    @Test
    void packagesFormNoCycle() throws IOException {
        slices().assignedFrom(new SliceAssignment() {
                    @Override
                    public SliceIdentifier getIdentifierOf(JavaClass type) {
                        return SliceIdentifier.of(
                                type.getPackageName().equals("io.penstock.spi")
                                        ? type.getName().split("\\$")[0]
                                        : type.getPackageName());
                    }

                    @Override
                    public String getDescription() {
                        return "packages";
                    }
                })
                .should()
                .beFreeOfCycles()
                .check(classesIn(HOME));
    }
}
