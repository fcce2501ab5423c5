/** Whole pipelines on real servers, under a random workload and random faults. */
package io.penstock.it.campaign;
