package io.penstock.it.oracle;

import io.penstock.it.fixture.Penstock;
import io.penstock.spi.Plugin;
import io.penstock.spi.source.Source;
import io.penstock.spi.source.SourceFactory;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** The tarball's Oracle plugin in a class loader of its own, since its Debezium is not the one on the tests' class path. */
final class OraclePlugin {
    private static final ClassLoader LOADER = load(Penstock.installed());

    private OraclePlugin() {}

    private static ClassLoader load(Penstock release) {
        try (Stream<Path> files = Files.list(release.home().resolve("plugins/oracle"))) {
            // Before the real driver, which then gets only the connections that the fake declines.
            DriverManager.registerDriver(FakeJdbc.driver());
            List<URL> jars = new ArrayList<>();
            for (Path jar : files.toList()) {
                jars.add(jar.toUri().toURL());
            }
            return new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
                @Override
                protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                    return name.matches("(io\\.penstock\\.(spi|it)|org\\.slf4j)\\..*")
                            ? OraclePlugin.class.getClassLoader().loadClass(name)
                            : super.loadClass(name, resolve);
                }
            };
        } catch (IOException | SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    static SourceFactory factory() {
        return factoryIn(LOADER);
    }

    static SourceFactory factoryOf(Penstock release) {
        return factoryIn(load(release));
    }

    private static SourceFactory factoryIn(ClassLoader loader) {
        return guarded(
                loader,
                SourceFactory.class,
                ServiceLoader.load(Plugin.class, loader)
                        .findFirst()
                        .orElseThrow()
                        .sources()
                        .get(0));
    }

    static Driver realDriver() throws ReflectiveOperationException {
        return (Driver)
                LOADER.loadClass("oracle.jdbc.OracleDriver").getConstructor().newInstance();
    }

    /** Sets the context class loader around each call, as the runtime does. */
    private static <T> T guarded(ClassLoader loader, Class<T> type, T target) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    ClassLoader before = Thread.currentThread().getContextClassLoader();
                    Thread.currentThread().setContextClassLoader(loader);
                    try {
                        Object result = method.invoke(target, arguments);
                        return result instanceof Source source ? guarded(loader, Source.class, source) : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    } finally {
                        Thread.currentThread().setContextClassLoader(before);
                    }
                }));
    }
}
