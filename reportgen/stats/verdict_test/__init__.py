"""The verdict test: a weighted score test whose chance comes from dealing whole units to the groups.

`weights` weighs, `layout` says what is compared with what, `pooled` and `linked` score, `saddlepoint`
takes the tail, and `tails` runs them in turn. `evidence` is the way in, `deals` counts for the placebo
check, and `judging` gives the verdicts.
"""
