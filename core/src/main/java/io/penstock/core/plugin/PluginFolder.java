package io.penstock.core.plugin;

import com.google.common.base.Throwables;
import io.penstock.spi.PenstockException;
import io.penstock.spi.Plugin;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipException;

/** Loads each JAR, and each folder of JARs, in the plugins folder as one plugin. */
public final class PluginFolder {
    private PluginFolder() {}

    /** A plugin that cannot be loaded is listed as broken, and keeps no other from working. */
    public static Catalog load(Path folder) {
        List<Catalog.Entry> entries = new ArrayList<>();
        List<Catalog.Broken> broken = new ArrayList<>();
        for (Path path : list(folder)) {
            try {
                if (Files.isDirectory(path) || isJar(path)) {
                    entries.addAll(loadPlugin(path));
                }
            } catch (IOException | RuntimeException | LinkageError | ServiceConfigurationError e) {
                broken.add(new Catalog.Broken(path, reason(e)));
            }
        }
        return new Catalog(List.copyOf(entries), List.copyOf(broken));
    }

    private static List<Catalog.Entry> loadPlugin(Path path) throws IOException {
        List<Path> jars = Files.isDirectory(path)
                ? list(path).stream().filter(PluginFolder::isJar).toList()
                : List.of(path);
        List<URL> urls = new ArrayList<>();
        for (Path jar : jars) {
            // A class loader passes over a damaged JAR in silence, and its classes go missing much later.
            try {
                new JarFile(jar.toFile()).close();
            } catch (ZipException e) {
                throw new IOException(jar.getFileName() + " is not a whole JAR file", e);
            }
            urls.add(jar.toUri().toURL());
        }
        String name = path.getFileName().toString();
        ClassLoader loader = new PluginClassLoader(name, urls);
        List<Catalog.Entry> entries = PluginGuard.withContextLoader(
                loader,
                () -> ServiceLoader.load(Plugin.class, loader).stream()
                        .flatMap(provider -> Catalog.of(name, provider.get()).entries().stream())
                        .toList());
        if (entries.isEmpty()) {
            throw new IOException("it provides nothing through META-INF/services/" + Plugin.class.getName()
                    + " (a plugin's libraries go with it, in a folder of its own)");
        }
        return entries;
    }

    private static String reason(Throwable failure) {
        if (failure instanceof IOException) {
            return String.valueOf(failure.getMessage());
        }
        return Throwables.getRootCause(failure).toString();
    }

    private static boolean isJar(Path path) {
        return path.getFileName().toString().toLowerCase(Locale.ROOT).endsWith(".jar");
    }

    private static List<Path> list(Path folder) {
        try (Stream<Path> paths = Files.list(folder)) {
            return paths.filter(path -> !path.getFileName().toString().startsWith("."))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw PenstockException.external("Cannot list the plugins: " + e)
                    .at(folder.toString())
                    .because(e);
        }
    }
}
