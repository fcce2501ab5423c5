/** Contract tests that a plugin's own tests extend, and the stand-ins for the runtime that they use. */
@NullMarked
package io.penstock.testkit;

import org.jspecify.annotations.NullMarked;
