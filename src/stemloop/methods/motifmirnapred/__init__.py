"""MotifmiRNAPred (Yousef, Allmer and Khalifa 2016): tells real precursors from pseudo hairpins."""
