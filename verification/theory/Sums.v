(** Finite sums, maxima, and a few facts about roots and logarithms. *)

From Coq Require Export Lra Lia Psatz.
From Optimist Require Export Statement.

Section Sums.
Context {X : Type}.
Implicit Types (l : list X) (f g : X -> R).

Lemma sum_le l f g : (forall x, In x l -> f x <= g x) -> sum l f <= sum l g.
Proof. induction l; simpl; intros; [lra | apply Rplus_le_compat; auto]. Qed.

Lemma sum_ext l f g : (forall x, In x l -> f x = g x) -> sum l f = sum l g.
Proof. induction l; simpl; intros; [lra | f_equal; auto]. Qed.

Lemma sum_plus l f g : sum l (fun x => f x + g x) = sum l f + sum l g.
Proof. induction l; simpl; lra. Qed.

Lemma sum_minus l f g : sum l (fun x => f x - g x) = sum l f - sum l g.
Proof. induction l; simpl; lra. Qed.

Lemma sum_scale l c f : sum l (fun x => c * f x) = c * sum l f.
Proof. induction l; simpl; lra. Qed.

Lemma sum_const l c : sum l (fun _ => c) = INR (length l) * c.
Proof. induction l; cbn [sum length]; [simpl | rewrite S_INR]; lra. Qed.

Lemma sum_app l l' f : sum (l ++ l') f = sum l f + sum l' f.
Proof. induction l; simpl; lra. Qed.

Lemma sum_nonneg l f : (forall x, In x l -> 0 <= f x) -> 0 <= sum l f.
Proof. intros H. apply sum_le in H. rewrite sum_const in H. lra. Qed.

Lemma sum_member l f x : (forall x, In x l -> 0 <= f x) -> In x l -> f x <= sum l f.
Proof.
  intros H I. destruct (in_split _ _ I) as (a & b & ->). rewrite sum_app; simpl.
  assert (0 <= sum a f /\ 0 <= sum b f); [|lra].
  split; apply sum_nonneg; intros; apply H, in_or_app; simpl; auto.
Qed.

Lemma sum_map {Y} (m : Y -> X) (l : list Y) f : sum (map m l) f = sum l (fun y => f (m y)).
Proof. induction l; simpl; lra. Qed.
End Sums.

Lemma in_range n x : In x (seq 0 n) <-> (x < n)%nat.
Proof. rewrite in_seq. lia. Qed.

Lemma sum_last n f : sum (seq 0 (S n)) f = sum (seq 0 n) f + f n.
Proof. rewrite seq_S, sum_app. simpl. lra. Qed.

Lemma range_le n f g : (forall x, (x < n)%nat -> f x <= g x) -> sum (seq 0 n) f <= sum (seq 0 n) g.
Proof. intros H. apply sum_le. intros x I. apply H, in_range, I. Qed.

Lemma range_const n c : sum (seq 0 n) (fun _ => c) = INR n * c.
Proof. now rewrite sum_const, seq_length. Qed.

Lemma sum_point n y (u : nat -> R) :
  (y < n)%nat -> sum (seq 0 n) (fun x => (if y =? x then 1 else 0) * u x) = u y.
Proof.
  induction n; [lia|]. intros H. rewrite sum_last. destruct (Nat.eqb_spec y n) as [->|].
  - rewrite (sum_ext _ _ (fun _ => 0)), sum_const; [lra|].
    intros x I%in_range. destruct (Nat.eqb_spec n x); [lia | lra].
  - rewrite IHn by lia. lra.
Qed.

Lemma range_le_but_one n y c f g : (y < n)%nat -> (forall x, x <> y -> f x <= g x) ->
  f y + c <= g y -> sum (seq 0 n) f + c <= sum (seq 0 n) g.
Proof.
  intros Y H E. rewrite <- (sum_point n y (fun _ => c) Y), <- sum_plus. apply range_le.
  intros x _. destruct (Nat.eqb_spec y x) as [<-|]; [lra|]. specialize (H x ltac:(lia)). lra.
Qed.

Fixpoint argmax (u : nat -> R) (n : nat) : nat :=
  match n with O => O | S n => if Rle_dec (u n) (u (argmax u n)) then argmax u n else n end.

Lemma argmax_valid u n : (0 < n)%nat -> (argmax u n < n)%nat.
Proof.
  induction n; [lia|]. intros _. simpl. destruct Rle_dec; [|lia]. destruct n; [simpl|]; lia.
Qed.

Lemma argmax_greatest u n x : (x < n)%nat -> u x <= u (argmax u n).
Proof.
  induction n; [lia|]. intros H. simpl.
  destruct (Nat.eq_dec x n) as [->|]; [|specialize (IHn ltac:(lia))]; destruct Rle_dec; lra.
Qed.

Lemma archimedean x c : 0 < x -> exists n, c < INR n * x.
Proof.
  intros P. destruct (archimed (c / x)) as [N _]. exists (Z.to_nat (up (c / x))).
  replace c with (c / x * x) at 1 by (field; lra). apply Rmult_lt_compat_r; auto.
  eapply Rlt_le_trans; [apply N|]. rewrite INR_IZR_INZ. apply IZR_le. lia.
Qed.

Lemma bounded_multiples x c : (forall n, INR n * x <= c) -> x <= 0.
Proof.
  intros H. apply Rnot_lt_le. intros P. destruct (archimedean x c P) as [n N]. specialize (H n). lra.
Qed.

Lemma INR_ge_1 n : (0 < n)%nat -> 1 <= INR n.
Proof. apply (le_INR 1). Qed.

Lemma div_le a b c : 0 < b -> a <= c * b -> a / b <= c.
Proof. intros. apply Rmult_le_reg_r with b; auto. now replace (a / b * b) with a by (field; lra). Qed.

Lemma le_div a b c : 0 < b -> c * b <= a -> c <= a / b.
Proof. intros. apply Rmult_le_reg_r with b; auto. now replace (a / b * b) with a by (field; lra). Qed.

Lemma abs_le x c : Rabs x <= c <-> - c <= x <= c.
Proof. unfold Rabs. destruct Rcase_abs; lra. Qed.

Lemma sqrt_le x y : 0 <= y -> x <= y * y -> sqrt x <= y.
Proof. intros. rewrite <- (sqrt_square y) by auto. now apply sqrt_le_1_alt. Qed.

Lemma le_sqrt x y : 0 <= y -> y * y <= x -> y <= sqrt x.
Proof. intros. rewrite <- (sqrt_square y) by auto. now apply sqrt_le_1_alt. Qed.

Lemma root x : 0 <= x -> 0 <= sqrt x /\ sqrt x * sqrt x = x.
Proof. auto using sqrt_pos, sqrt_sqrt. Qed.

Lemma ln_mono x y : 0 < x -> x <= y -> ln x <= ln y.
Proof. intros P [H| ->]; [left; now apply ln_increasing | lra]. Qed.

Lemma exp_mono x y : x <= y -> exp x <= exp y.
Proof. intros [H| ->]; [left; now apply exp_increasing | lra]. Qed.

Lemma ln_nonneg x : 1 <= x -> 0 <= ln x.
Proof. intros. rewrite <- ln_1. apply ln_mono; lra. Qed.

Lemma ln_quotient x y : 0 < x -> 0 < y -> ln (x / y) = ln x - ln y.
Proof. intros. unfold Rdiv. rewrite ln_mult, ln_Rinv; auto using Rinv_0_lt_compat. Qed.

Lemma ln_below x : 0 < x -> ln x <= x - 1.
Proof. intros. pose proof (exp_ineq1_le (ln x)) as E. rewrite exp_ln in E; lra. Qed.

Lemma ln_negative x : 0 < x < 1 -> ln x < 0.
Proof. intros. pose proof (ln_below x). lra. Qed.

Lemma time_ge_1 h : 1 <= time h.
Proof. unfold time. pose proof (pos_INR (length h)). lra. Qed.

Ltac positive := repeat first [lra | apply Rmult_lt_0_compat | apply Rinv_0_lt_compat | apply pow_lt].
Ltac expand_logs := repeat first [rewrite ln_quotient by positive | rewrite ln_mult by positive].

Lemma mean_plus l f g : mean l (fun o => f o + g o) = mean l f + mean l g.
Proof. unfold mean. rewrite <- sum_plus. apply sum_ext. intros. lra. Qed.

Lemma mean_scale l c f : mean l (fun o => c * f o) = c * mean l f.
Proof. unfold mean. rewrite <- sum_scale. apply sum_ext. intros. lra. Qed.

Lemma mean_ext l f g : (forall o, f o = g o) -> mean l f = mean l g.
Proof. intros H. apply sum_ext. intros. now rewrite H. Qed.

Lemma mean_sum {X} l (is : list X) f :
  mean l (fun o => sum is (fun i => f i o)) = sum is (fun i => mean l (f i)).
Proof.
  induction is; simpl; [|now rewrite mean_plus, IHis].
  unfold mean. induction l; simpl; lra.
Qed.

Section Model.
Context {M : model}.

Lemma states_pos : (0 < states)%nat.
Proof. pose proof first_state_valid. lia. Qed.

Lemma actions_pos : (0 < actions)%nat.
Proof. destruct (some_available _ first_state_valid) as [a H%available_valid]. lia. Qed.

Lemma sizes : 1 <= INR states /\ 1 <= INR actions.
Proof. auto using INR_ge_1, states_pos, actions_pos. Qed.

Lemma mean_le s a f g :
  (forall o, valid o -> f o <= g o) -> mean (outcomes s a) f <= mean (outcomes s a) g.
Proof.
  intros H. apply sum_le. intros [p o] [P V]%outcomes_valid. apply Rmult_le_compat_l; auto.
Qed.

Lemma mean_const s a c : mean (outcomes s a) (fun _ => c) = c.
Proof.
  rewrite (mean_ext _ _ (fun _ => c * 1)), mean_scale, outcomes_total; intros; lra.
Qed.

Lemma mean_at_most s a f c : (forall o, valid o -> f o <= c) -> mean (outcomes s a) f <= c.
Proof. intros H. apply (mean_le s a) in H. now rewrite mean_const in H. Qed.

Lemma mean_at_least s a f c : (forall o, valid o -> c <= f o) -> c <= mean (outcomes s a) f.
Proof. intros H. apply (mean_le s a) in H. now rewrite mean_const in H. Qed.

Lemma mean_reward_range s a : 0 <= mean (outcomes s a) reward <= 1.
Proof. split; [apply mean_at_least | apply mean_at_most]; intros o V; apply V. Qed.

Lemma dot_transition (l : law) u : (forall e, In e l -> (next (snd e) < states)%nat) ->
  dot (transition l) u = mean l (fun o => u (next o)).
Proof.
  intros H. unfold dot, transition.
  rewrite (sum_ext _ _ (fun x => mean l (fun o => (if next o =? x then 1 else 0) * u x))).
  - rewrite <- mean_sum. apply sum_ext. intros e I. rewrite sum_point; auto.
  - intros x _. rewrite Rmult_comm, <- mean_scale. apply mean_ext. intros. lra.
Qed.

Lemma dot_outcomes s a u : dot (transition (outcomes s a)) u = mean (outcomes s a) (fun o => u (next o)).
Proof. apply dot_transition. intros [p o] H%outcomes_valid. apply H. Qed.

Lemma outcomes_distribution s a : distribution (transition (outcomes s a)).
Proof.
  split.
  - intros x _. apply mean_at_least. intros. destruct (_ =? _); lra.
  - rewrite <- (outcomes_total s a), <- (dot_outcomes s a (fun _ => 1)). apply sum_ext. intros. lra.
Qed.

Lemma dot_le q u v : distribution q -> (forall x, (x < states)%nat -> u x <= v x) -> dot q u <= dot q v.
Proof. intros [P _] H. apply range_le. intros. apply Rmult_le_compat_l; auto. Qed.

Lemma dot_shift q u c : distribution q -> dot q (fun x => u x + c) = dot q u + c.
Proof.
  intros [_ T]. unfold dot. rewrite (sum_ext _ _ (fun x => q x * u x + c * q x)) by (intros; lra).
  rewrite sum_plus, sum_scale, T. lra.
Qed.

Lemma dot_const q c : distribution q -> dot q (fun _ => c) = c.
Proof.
  intros [_ T]. unfold dot. rewrite (sum_ext _ _ (fun x => c * q x)), sum_scale, T; intros; lra.
Qed.

Lemma dot_at_most q u c : distribution q -> (forall x, (x < states)%nat -> u x <= c) -> dot q u <= c.
Proof. intros Q H. rewrite <- (dot_const q c Q). now apply dot_le. Qed.

Lemma dot_at_least q u c : distribution q -> (forall x, (x < states)%nat -> c <= u x) -> c <= dot q u.
Proof. intros Q H. rewrite <- (dot_const q c Q) at 1. now apply dot_le. Qed.

Definition over_pairs (f : nat -> nat -> R) := sum (seq 0 states) (fun s => sum (seq 0 actions) (f s)).

Lemma pairs_le f g : (forall s a, f s a <= g s a) -> over_pairs f <= over_pairs g.
Proof. intros. apply sum_le. intros. apply sum_le. auto. Qed.

Lemma pairs_const c : over_pairs (fun _ _ => c) = INR states * INR actions * c.
Proof. unfold over_pairs. rewrite !range_const. lra. Qed.

Lemma pairs_affine f b c :
  over_pairs (fun s a => b * f s a + c) = b * over_pairs f + INR states * INR actions * c.
Proof.
  rewrite <- pairs_const. unfold over_pairs. rewrite <- sum_scale, <- sum_plus. apply sum_ext.
  intros. now rewrite sum_plus, sum_scale.
Qed.

Lemma pairs_le_but_one s a c f g : (s < states)%nat -> (a < actions)%nat ->
  (forall s' a', s' <> s \/ a' <> a -> f s' a' <= g s' a') -> f s a + c <= g s a ->
  over_pairs f + c <= over_pairs g.
Proof.
  intros. apply range_le_but_one with s; auto.
  - intros. apply sum_le. auto.
  - apply range_le_but_one with a; auto.
Qed.

(** The Cauchy-Schwarz inequality. *)
Lemma sum_of_roots f T : (forall s a, 0 <= f s a) -> 0 < T -> over_pairs f <= T ->
  over_pairs (fun s a => sqrt (f s a)) <= sqrt (INR states * INR actions * T).
Proof.
  intros F P H. pose proof sizes. set (m := INR states * INR actions).
  assert (0 < m) by (unfold m; positive). rewrite sqrt_mult by lra.
  destruct (root m) as [_ Em], (root T) as [_ ET]; try lra.
  assert (0 < sqrt m /\ 0 < sqrt T) as [] by auto using sqrt_lt_R0.
  set (x := sqrt m) in *. set (y := sqrt T) in *.
  apply Rle_trans with (over_pairs (fun s a => x / (2 * y) * f s a + y / (2 * x))).
  - apply pairs_le. intros s a. destruct (root _ (F s a)) as [_ E]. set (z := sqrt (f s a)) in *.
    rewrite <- E. replace (_ + _) with (z + (x * z - y) ^ 2 / (2 * x * y)) by (field; lra).
    assert (0 <= (x * z - y) ^ 2 / (2 * x * y)); [|lra].
    apply le_div; [positive | rewrite Rmult_0_l; apply pow2_ge_0].
  - rewrite pairs_affine. fold m.
    replace (x * y) with (x / (2 * y) * T + m * (y / (2 * x))) by (rewrite <- Em, <- ET; field; lra).
    apply Rplus_le_compat_r, Rmult_le_compat_l; [left; positive | auto].
Qed.
End Model.
