<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.penstock</groupId>
    <artifactId>penstock-processors</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>penstock-processor-router</artifactId>
  <description>The router: by conditions or shards, to targets or tables.</description>

  <dependencies>
    <dependency>
      <groupId>io.penstock</groupId>
      <artifactId>penstock-expression</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
