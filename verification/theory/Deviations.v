(** How far a pair's estimates stray from the truth, at all times and for any learner. *)

From Optimist Require Export Hoeffding.

Lemma visits_here s a o h : visits (Build_step s a o :: h) s a = S (visits h s a).
Proof. unfold visits. simpl. now rewrite !Nat.eqb_refl. Qed.

Lemma visits_elsewhere x h s a : s <> origin x \/ a <> action x -> visits (x :: h) s a = visits h s a.
Proof.
  unfold visits. simpl. destruct (Nat.eqb_spec (origin x) s), (Nat.eqb_spec (action x) a); simpl; lia.
Qed.

Lemma visits_le_length h s a : (visits h s a <= length h)%nat.
Proof. unfold visits. induction h; simpl; [|destruct (_ && _)%bool; simpl]; lia. Qed.

Lemma visits_before_time h s a : INR (visits h s a) + 1 <= time h.
Proof. apply Rplus_le_compat_r, le_INR, visits_le_length. Qed.

Lemma mean_empirical h s a f :
  mean (empirical h s a) f = / INR (visits h s a) * sum (samples h s a) (fun x => f (result x)).
Proof. unfold mean, empirical. rewrite sum_map. cbn [fst snd]. apply sum_scale. Qed.

(** All functions from the first n numbers to 1 and -1. *)
Fixpoint signs (n : nat) : list (nat -> R) :=
  match n with
  | O => [fun _ => 1]
  | S n => map (fun g x => if x =? n then 1 else g x) (signs n) ++
           map (fun g x => if x =? n then -1 else g x) (signs n)
  end.

Lemma signs_count n : INR (length (signs n)) = 2 ^ n.
Proof. induction n; [easy|]. simpl. rewrite app_length, !map_length, plus_INR, IHn. lra. Qed.

Lemma signs_range n : forall g x, In g (signs n) -> -1 <= g x <= 1.
Proof.
  induction n; simpl; intros g x.
  - intros [<-|[]]. lra.
  - intros [H|H]%in_app_or; apply in_map_iff in H as (k & <- & I); destruct (x =? n); auto; lra.
Qed.

Lemma signs_complete n (v : nat -> R) :
  exists g, In g (signs n) /\ forall x, (x < n)%nat -> Rabs (v x) = v x * g x.
Proof.
  induction n as [|n (g & I & H)]; [eexists; split; [now left | lia]|].
  exists (fun x => if x =? n then (if Rcase_abs (v n) then -1 else 1) else g x). split.
  - apply in_or_app. destruct Rcase_abs; [right | left]; apply in_map_iff; eauto.
  - intros x X. destruct (Nat.eqb_spec x n) as [->|]; [|apply H; lia].
    unfold Rabs. destruct Rcase_abs; lra.
Qed.

Definition hoeffding_radius (d n : R) := sqrt (log_level d n / (2 * n)).

Section Deviations.
Context {M : model} (play : learner) (s a : nat).

Definition underestimated (f : outcome -> R) B d h := (0 < visits h s a)%nat /\
  mean (outcomes s a) f - mean (empirical h s a) f > B * hoeffding_radius d (INR (visits h s a)).

Lemma mean_deviation f top B d n : 0 < B -> 0 < d < 1 ->
  (forall o, valid o -> top - B <= f o <= top) -> chance play (underestimated f B d) n <= d.
Proof.
  intros PB D F. set (here h := ((state h =? s) && (play h =? a))%bool).
  eapply Rle_trans; [|apply (hoeffding_at_all_times play here (fun _ => f) top B PB (fun _ => F) d n D)].
  intros. apply chance_impl. intros h P [V H].
  assert (E : tally here h = visits h s a /\ shortfall play here (fun _ => f) h =
    INR (visits h s a) * mean (outcomes s a) f - sum (samples h s a) (fun x => f (result x))).
  { clear V H. unfold visits. induction P as [|h o _ [IH1 IH2] _]; [simpl; split; [easy | lra]|].
    cbn [extend tally shortfall samples filter origin action result]. fold (here h) (samples h s a).
    rewrite IH1, IH2. destruct (here h) eqn:C; (split; [easy|]); [|lra].
    apply andb_prop in C as [E1%Nat.eqb_eq E2%Nat.eqb_eq]. unfold coming. rewrite E1, E2.
    cbn [length sum result]. rewrite S_INR. change (fun o => f o) with f. lra. }
  destruct E as [-> ->]. split; [auto|]. apply INR_ge_1 in V. rewrite mean_empirical in H.
  set (m := INR (visits h s a)) in *.
  replace (m * log_level d m / 2) with (m * m * (log_level d m / (2 * m))) by (field; lra).
  rewrite sqrt_mult_alt, sqrt_square by nra. fold (hoeffding_radius d m).
  apply (Rmult_lt_compat_l m) in H; [|lra].
  rewrite Rmult_minus_distr_l, <- (Rmult_assoc m (/ m)), Rinv_r in H; lra.
Qed.

Definition reward_strays d h := (0 < visits h s a)%nat /\
  Rabs (mean (outcomes s a) reward - mean (empirical h s a) reward) >
  hoeffding_radius (d / 2) (INR (visits h s a)).

Theorem reward_deviation d n : 0 < d < 1 -> chance play (reward_strays d) n <= d.
Proof.
  intros D. apply Rle_trans with (d / 2 + d / 2); [|lra]. eapply Rle_trans; [|apply chance_or;
    [apply (mean_deviation reward 1 1 (d / 2) n) | apply (mean_deviation (fun o => -1 * reward o) 0 1 (d / 2) n)];
    unfold valid; intros; lra].
  apply chance_impl. intros h _ [V H]. unfold underestimated. rewrite !mean_scale.
  unfold Rabs in H. destruct Rcase_abs; [right | left]; split; auto; lra.
Qed.

Definition transition_strays d h := (0 < visits h s a)%nat /\
  distance (transition (outcomes s a)) (transition (empirical h s a)) >
  2 * hoeffding_radius (d / 2 ^ states) (INR (visits h s a)).

(** The L1 distance is the largest deviation of a sum with signs. *)
Theorem l1_deviation d n : 0 < d < 1 -> chance play (transition_strays d) n <= d.
Proof.
  intros D. assert (W : 1 <= 2 ^ states) by (apply pow_R1_Rle; lra).
  eapply Rle_trans; [|eapply Rle_trans; [apply (union_bound play (signs states)
    (fun g => underestimated (fun o => g (next o)) 2 (d / 2 ^ states)) n)|]].
  - apply chance_impl. intros h P [V H].
    destruct (signs_complete states (fun x => transition (outcomes s a) x - transition (empirical h s a) x))
      as (g & I & G).
    exists g. repeat split; auto. rewrite <- dot_outcomes, <- dot_transition.
    + eapply Rlt_le_trans; [apply H|]. unfold dot. rewrite <- sum_minus. apply range_le.
      intros x X. rewrite G by auto. lra.
    + intros e (x & <- & [X _]%filter_In)%in_map_iff. apply (played_valid play h x P X).
  - apply Rle_trans with (sum (signs states) (fun _ => d / 2 ^ states)).
    + apply sum_le. intros g I. apply mean_deviation with 1; [lra | |].
      * split; [positive|]. apply Rle_lt_trans with d; [apply div_le; nra | lra].
      * intros o _. pose proof (signs_range _ g (next o) I). lra.
    + rewrite sum_const, signs_count. right. field. lra.
Qed.
End Deviations.
