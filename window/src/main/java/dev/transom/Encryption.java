package dev.transom;

/** Which jobs encrypt their datagrams. All ranks of a job must agree. */
public enum Encryption {
    /** Those on several hosts. */
    AUTO,
    /** All, also on loopback. */
    ON,
    /** None. Strangers are still kept out, unless they can read the job's traffic. For a trusted network. */
    OFF
}
