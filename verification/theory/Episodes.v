(** What the doubling rule implies: few episodes, and a small sum of 1/sqrt N. *)

From Optimist Require Export Deviations.

Definition weight (N : nat) := / sqrt (INR (Nat.max 1 N)).

Lemma weight_pos N : 0 < weight N.
Proof. apply Rinv_0_lt_compat, sqrt_lt_R0, lt_0_INR. lia. Qed.

Lemma weight_0 : weight 0 = 1.
Proof. unfold weight. simpl. rewrite sqrt_1. lra. Qed.

Lemma weight_visited N : (0 < N)%nat -> weight N = / sqrt (INR N).
Proof. intros. unfold weight. now rewrite Nat.max_r. Qed.

(** 2.415 is just above 1 + sqrt 2. *)
Definition potential (N n : nat) := 2.415 * sqrt (INR N) + (INR n - INR N) * weight N.

Lemma potential_le N n : (N <= n <= N + Nat.max 1 N)%nat -> potential N n <= 2.415 * sqrt (INR n).
Proof.
  intros H. unfold potential. destruct (Nat.eq_dec N 0) as [->|].
  - assert (n = 0 \/ n = 1)%nat as [-> | ->] by lia; simpl; rewrite weight_0, sqrt_0, ?sqrt_1; lra.
  - rewrite weight_visited by lia. assert (1 <= INR N) by (apply INR_ge_1; lia).
    assert (INR N <= INR n <= INR N + INR N) by (rewrite <- plus_INR; split; apply le_INR; lia).
    destruct (root (INR N)), (root (INR n)); try lra.
    set (x := sqrt (INR N)) in *. set (y := sqrt (INR n)) in *.
    assert (1 <= x) by nra. assert (x <= y) by (apply sqrt_le_1_alt; lra).
    assert (y <= 1.415 * x) by (apply sqrt_le; nra).
    enough ((INR n - INR N) / x <= 2.415 * (y - x)) by lra. apply div_le; nra.
Qed.

Lemma log_grows N n : (N + Nat.max 1 N <= n)%nat -> ln (INR N + 1) + / 3 <= ln (INR n + 1).
Proof.
  intros H. assert (I : (3 * N + 1 <= 2 * n)%nat) by lia. apply le_INR in I.
  rewrite plus_INR, !mult_INR in I. simpl in I. pose proof (pos_INR N).
  pose proof (ln_below ((INR N + 1) / (INR n + 1)) ltac:(positive)) as L. rewrite ln_quotient in L by lra.
  assert ((INR N + 1) / (INR n + 1) <= 2 / 3) by (apply div_le; lra). lra.
Qed.

Section Episodes.
Context {M : model} (planner : history -> plan).
Notation start := (episode_start planner).
Notation play := (ucrl2 planner).

Definition goes_on k h := let s := state h in let a := policy (planner k) s in
  episode_continues (visits h s a - visits k s a) (visits k s a).

Lemma start_step h o :
  start (extend play h o) = if goes_on (start h) (extend play h o) then start h else extend play h o.
Proof. reflexivity. Qed.

Lemma start_goes_on h : goes_on (start h) h = true.
Proof.
  destruct h as [|x h]; [easy|]. change (start (x :: h)) with (if goes_on (start h) (x :: h) then start h else x :: h).
  destruct (goes_on (start h) (x :: h)) eqn:E; [auto|]. apply Nat.ltb_lt. lia.
Qed.

Lemma throughout_starts (P : history -> Prop) h : throughout P h -> throughout (fun k => P (start k)) h.
Proof.
  assert (G : forall k, P k -> throughout P k -> P (start k)).
  { induction k; cbn [episode_start throughout]; [auto|]. destruct episode_continues; tauto. }
  induction h; cbn [throughout]; intuition.
Qed.

Definition at_most_doubled k h := forall s a,
  (visits k s a <= visits h s a <= visits k s a + Nat.max 1 (visits k s a))%nat.

Lemma doubled_step h o : at_most_doubled (start h) h -> at_most_doubled (start h) (extend play h o).
Proof.
  intros H s a. specialize (H s a). unfold extend.
  destruct (classic (s <> state h \/ a <> play h)) as [E|E]; [now rewrite visits_elsewhere|].
  assert (s = state h /\ a = play h) as [-> ->] by lia.
  rewrite visits_here.
  pose proof (start_goes_on h) as G. apply Nat.ltb_lt in G. fold (play h) in G. lia.
Qed.

Lemma doubled h : played play h -> at_most_doubled (start h) h.
Proof.
  induction 1; [intros s a; cbn; lia|]. rewrite start_step.
  destruct goes_on; [now apply doubled_step | intros s a; lia].
Qed.

Fixpoint restarts (h : history) : R :=
  match h with [] => 0 | _ :: past => (if goes_on (start past) h then 0 else 1) + restarts past end.

Fixpoint total_weight (h : history) : R :=
  match h with
  | [] => 0
  | _ :: past => weight (visits (start past) (state past) (play past)) + total_weight past
  end.

Definition legal h := forall s, (s < states)%nat -> (policy (planner (start h)) s < actions)%nat.

Lemma total_visits h : over_pairs (fun s a => INR (visits h s a)) <= INR (length h).
Proof.
  induction h as [|[s a o] h IH]; [cbn [visits samples filter length INR]; rewrite pairs_const; lra|].
  cbn [length]. rewrite S_INR. set (after := over_pairs _).
  enough (after + -1 <= over_pairs (fun s a => INR (visits h s a))) by lra.
  destruct (classic (s < states /\ a < actions)%nat) as [[]|Outside].
  - apply (pairs_le_but_one s a); auto; intros; [rewrite visits_elsewhere by auto | rewrite visits_here, S_INR]; lra.
  - apply Rle_trans with after; [lra|]. apply range_le. intros. apply range_le. intros.
    rewrite visits_elsewhere by (simpl; lia). lra.
Qed.

Lemma roots_of_visits h : (0 < length h)%nat ->
  over_pairs (fun s a => sqrt (INR (visits h s a))) <= sqrt (INR states * INR actions * INR (length h)).
Proof.
  intros. apply sum_of_roots; auto using pos_INR, lt_0_INR, total_visits.
Qed.

Theorem total_weight_bound h : played play h -> throughout legal h -> (0 < length h)%nat ->
  total_weight h <= 2.415 * sqrt (INR states * INR actions * INR (length h)).
Proof.
  intros P L N.
  assert (H : total_weight h <= over_pairs (fun s a => potential (visits (start h) s a) (visits h s a))).
  { clear N. induction P as [|h o P IH V].
    - cbn [total_weight episode_start visits samples filter length]. rewrite pairs_const.
      unfold potential. simpl. rewrite sqrt_0. lra.
    - destruct L as [L Ls%IH]. pose proof (played_state _ _ P) as Vs.
      apply Rle_trans with (over_pairs (fun s a => potential (visits (start h) s a) (visits (extend play h o) s a))).
      + cbn [extend total_weight]. rewrite Rplus_comm. eapply Rle_trans; [apply Rplus_le_compat_r, Ls|].
        apply (pairs_le_but_one (state h) (play h)); [auto | now apply L | |]; unfold extend.
        * intros. rewrite visits_elsewhere by auto. lra.
        * rewrite visits_here. unfold potential. rewrite S_INR. lra.
      + rewrite start_step. destruct goes_on; [lra|]. apply pairs_le. intros s a.
        eapply Rle_trans; [apply potential_le, doubled_step, doubled, P | unfold potential; lra]. }
  pose proof (roots_of_visits h N). pose proof (pairs_affine (fun s a => sqrt (INR (visits h s a))) 2.415 0) as E.
  eapply Rle_trans; [apply H|]. eapply Rle_trans; [|eapply Rle_trans; [right; apply E | lra]].
  apply pairs_le. intros. rewrite Rplus_0_r. now apply potential_le, doubled.
Qed.

Theorem episode_count h : played play h -> throughout legal h ->
  restarts h <= 3 * (INR states * INR actions * ln (time h)).
Proof.
  intros P L. assert (H : restarts h / 3 <= over_pairs (fun s a => ln (INR (visits (start h) s a) + 1))).
  { induction P as [|h o P IH V].
    - cbn [restarts episode_start visits samples filter length INR]. rewrite pairs_const, Rplus_0_l, ln_1. lra.
    - destruct L as [L Ls%IH]. pose proof (doubled_step h o (doubled h P)) as Doubled.
      change (restarts (extend play h o)) with ((if goes_on (start h) (extend play h o) then 0 else 1) + restarts h).
      rewrite start_step. destruct goes_on eqn:G; [lra|]. apply Nat.ltb_ge in G. cbn [state extend result] in G.
      eapply Rle_trans; [|apply (pairs_le_but_one (next o) (policy (planner (start h)) (next o)) (/ 3)
        (fun s a => ln (INR (visits (start h) s a) + 1)))]; [lra | apply V | apply L, V | |].
      + intros s a _. pose proof (pos_INR (visits (start h) s a)).
        apply ln_mono; [lra | apply Rplus_le_compat_r, le_INR, Doubled].
      + apply log_grows. lia. }
  rewrite <- pairs_const. enough (over_pairs (fun s a => ln (INR (visits (start h) s a) + 1)) <=
    over_pairs (fun _ _ => ln (time h))) by lra.
  apply pairs_le. intros s a. pose proof (pos_INR (visits (start h) s a)). apply ln_mono; [lra|].
  pose proof (visits_before_time h s a). pose proof (le_INR _ _ (proj1 (doubled h P s a))). lra.
Qed.
End Episodes.
