(** How far UCRL3's Bernstein ends move when their arguments are rounded (docs/floats.md).
    [l] is the peeling term, and [c] the estimate moved by l/3 towards the end and cut to [0, 1]. *)

From Optimist Require Import Sums.

Definition near c l p := (p - c) * (p - c) <= 2 * l * (p * (1 - p)).
Definition root_sum c l := c + l + sqrt (l * (l + 2 * c * (1 - c))).
Definition upper c l := root_sum c l / (1 + 2 * l).
Definition lower c l := c * c / root_sum c l.

Lemma between_ends c l p : 0 <= c <= 1 -> 0 < l -> near c l p -> lower c l <= p <= upper c l.
Proof.
  unfold near, lower, upper, root_sum. intros C L N. assert (0 <= c * (1 - c)) by nra.
  destruct (root (l * (l + 2 * c * (1 - c))) ltac:(nra)) as [R Square]. set (r := sqrt _) in *.
  set (x := (1 + 2 * l) * p - (c + l)).
  assert (E : r * r - x * x = (1 + 2 * l) * (2 * l * (p * (1 - p)) - (p - c) * (p - c)))
    by (rewrite Square; unfold x; ring).
  assert (X : x * x <= r * r) by (clearbody x r; clear - E N L; nra).
  assert (B : - r <= x <= r) by (clearbody x r; clear - X R; split; nra).
  unfold x in B. split; [apply div_le; [lra|] | apply le_div; lra].
  apply Rmult_le_reg_l with (1 + 2 * l); [lra|].
  replace ((1 + 2 * l) * (c * c)) with ((c + l - r) * (c + l + r)) by nra.
  rewrite <- Rmult_assoc. apply Rmult_le_compat_r; lra.
Qed.

Theorem centre_between_ends c l : 0 <= c <= 1 -> 0 < l -> lower c l <= c <= upper c l.
Proof. intros C L. apply between_ends; auto. unfold near. assert (0 <= c * (1 - c)) by nra. nra. Qed.

(** Primed numbers are the rounded ones, and [p] meets the exact bound from above. *)
Theorem upper_end_moves_little c l c' l' k p : 0 <= c' <= 1 -> 0 < l' -> 1 <= k ->
  c <= k * c' -> 0 <= l <= k * l' -> 0 <= p <= 1 -> p <= c \/ near c l p -> p <= k * upper c' l'.
Proof.
  intros C L K Centre Term P Meets. pose proof (centre_between_ends c' l' C L).
  assert (exists m, p = k * m) as [m ->] by (exists (p / k); field; lra).
  apply Rmult_le_compat_l; [lra|]. destruct (Rle_dec m c'); [lra|].
  assert (k * c' < k * m) by nra. destruct Meets as [|N]; [lra|].
  apply between_ends; auto. unfold near in *. apply Rmult_le_reg_l with (k * k); [nra|].
  apply Rle_trans with ((k * m - c) * (k * m - c)).
  { replace (k * k * _) with ((k * m - k * c') * (k * m - k * c')) by ring. apply Rmult_le_compat; lra. }
  apply (Rle_trans _ _ _ N). replace (k * k * _) with (2 * (k * l') * (k * m * (1 - m))) by ring.
  assert (m <= k * m) by nra.
  apply Rmult_le_compat; try lra; [apply Rmult_le_pos | apply Rmult_le_compat_l]; lra.
Qed.

Theorem lower_end_moves_little c l c' l' k e p : 0 <= c' <= 1 -> 0 < l' -> 1 <= k -> 0 <= e ->
  c' <= c + e -> 0 <= l <= k * l' -> 0 <= p <= 1 -> c <= p \/ near c l p ->
  lower c' l' <= p + (2 * e + (k - 1) * c').
Proof.
  intros C L K E Centre Term P Meets. pose proof (centre_between_ends c' l' C L) as [Below _].
  assert (G : 0 <= (k - 1) * c') by nra. remember (2 * e + (k - 1) * c') as h.
  destruct (Rle_dec c' (p + h)); [lra|]. destruct Meets as [|N]; [lra|].
  apply between_ends; auto. unfold near in *. clear Below. remember (c' - p) as a. remember (a - h) as z.
  assert (Z : 0 < z) by lra. assert (A : 0 < a) by lra.
  assert (Wide : k * z * a <= 2 * (k * l') * (p * (1 - p))).
  { assert (k * z <= a - 2 * e) by (assert ((k - 1) * z <= (k - 1) * c') by (apply Rmult_le_compat_l; lra); lra).
    apply Rle_trans with ((a - e) * (a - e)); [clear - H A; nra|].
    apply Rle_trans with ((c - p) * (c - p)); [apply Rmult_le_compat; lra|].
    assert (0 <= p * (1 - p)) by (apply Rmult_le_pos; lra). clear - H0 N Term. nra. }
  assert (Room : z * a <= 2 * l' * (p * (1 - p))) by (apply Rmult_le_reg_l with k; lra).
  assert (Shrinks : z * (1 - p) <= a * (1 - (p + h))).
  { assert (0 <= h * (1 - c')) by (apply Rmult_le_pos; lra). subst z a. lra. }
  replace (p + h - c') with (- z) by lra. apply Rmult_le_reg_l with a; [easy|].
  apply Rle_trans with (z * (2 * l' * (p * (1 - p)))); [clear - Room Z; nra|].
  replace (z * _) with (2 * l' * (p * (z * (1 - p)))) by ring.
  replace (a * (2 * _ * _)) with (2 * l' * ((p + h) * (a * (1 - (p + h))))) by ring.
  apply Rmult_le_compat_l; [lra|]. apply Rmult_le_compat; try lra. apply Rmult_le_pos; lra.
Qed.
