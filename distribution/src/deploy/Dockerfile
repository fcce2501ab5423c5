# In the unpacked tarball: docker build --file deploy/Dockerfile --tag penstock .
# This image has never been built or run by the project.
FROM eclipse-temurin:17-jre

RUN useradd --uid 10001 --user-group --home-dir /var/lib/penstock --create-home --shell /usr/sbin/nologin penstock

COPY LICENSE NOTICE /opt/penstock/
COPY bin /opt/penstock/bin
COPY conf /opt/penstock/conf
COPY lib /opt/penstock/lib
COPY plugins /opt/penstock/plugins

# Left to itself, the JVM would take a quarter of the container's memory for its heap.
ENV PATH=/opt/penstock/bin:$PATH \
    JAVA_OPTS=-XX:MaxRAMPercentage=60

USER 10001
WORKDIR /var/lib/penstock
VOLUME /var/lib/penstock
EXPOSE 9404

# The launcher ends by becoming the JVM, so that SIGTERM reaches it.
ENTRYPOINT ["penstock"]
CMD ["run", "/etc/penstock/pipeline.conf"]
