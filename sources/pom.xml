<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.penstock</groupId>
    <artifactId>penstock</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>penstock-sources</artifactId>
  <packaging>pom</packaging>
  <description>The bundled sources and record formats, and the libraries that they share.</description>

  <modules>
    <!-- Records -->
    <module>formats</module>
    <module>shared/records</module>
    <module>file</module>
    <module>shared/kafka</module>
    <module>kafka</module>

    <!-- Databases -->
    <module>shared/poll</module>
    <module>shared/jdbc</module>
    <module>shared/debezium</module>
    <module>mysql</module>
    <module>oracle</module>
    <module>postgres</module>
    <module>mongodb</module>
    <module>clickhouse</module>

    <!-- Services -->
    <module>salesforce</module>
  </modules>

  <dependencies>
    <dependency>
      <groupId>io.penstock</groupId>
      <artifactId>penstock-spi</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.penstock</groupId>
      <artifactId>penstock-spi-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
