(** Equations 1 and 2 of "Should I Follow the Crowd?", from the joint distribution of
    independent items, and the top-item rule for P@k and DCG. *)
From Crowdpop Require Export TopItems.

(** The joint law of independent draws. *)
Fixpoint joint {A} (laws : list (law A)) : law (list A) :=
  match laws with
  | [] => certain []
  | L :: rest => draw a <- L; draw others <- joint rest; certain (a :: others)
  end.

(** The sum of discount(position) * gain, with positions counted from 0. *)
Fixpoint discounted {A} (discount : nat -> R) (gain : A -> R) (l : list A) : R :=
  match l with
  | [] => 0
  | a :: rest => discount O * gain a + discounted (fun n => discount (S n)) gain rest
  end.

(** The discount of P@k. DCG@k is another falling discount. *)
Definition cut_off (k position : nat) : R := if (position <? k)%nat then / INR k else 0.

Definition falling (discount : nat -> R) : Prop := forall n, 0 <= discount (S n) <= discount n.

Lemma cut_off_falling k : falling (cut_off k).
Proof.
  intros n; unfold cut_off. destruct (Nat.ltb_spec n k), (Nat.ltb_spec (S n) k); try (lra || lia).
  all: assert (0 < / INR k) by (apply Rinv_0_lt_compat, lt_0_INR; lia); lra.
Qed.

Lemma discounted_first {A} (gain : A -> R) l :
  discounted (cut_off 1) gain l = match l with [] => 0 | a :: _ => gain a end.
Proof.
  assert (Zero : forall m, discounted (fun _ => 0) gain m = 0) by (induction m; simpl; lra).
  destruct l as [|a l]; [easy|]. cbn. specialize (Zero l). cbn in Zero. rewrite Zero; field.
Qed.

(** The mean over users of a discounted metric, on the targets in the given order. *)
Definition expected_at {item} discount (C : catalogue item) (t metric : item -> R) order : R :=
  expect (targets (fun x => t (C x)) (ids C))
    (fun T => discounted discount (fun x => metric (C x)) (among T order)).

Lemma expected_at_1 {item} (C : catalogue item) t metric order :
  expected_at (cut_off 1) C t metric order = expected C t metric (in_order order).
Proof.
  apply expect_ext; intros T; rewrite discounted_first; unfold in_order.
  destruct among; simpl; lra.
Qed.

Lemma expect_joint {A} (L : law A) rest F :
  expect (joint (L :: rest)) F = expect L (fun a => expect (joint rest) (fun l => F (a :: l))).
Proof.
  cbn [joint]; rewrite expect_bind; apply expect_ext; intros a.
  rewrite expect_bind; apply expect_ext; intros; apply expect_certain.
Qed.

Lemma joint_distribution {A} (laws : list (law A)) :
  Forall (fun L => distribution L (fun _ => True)) laws ->
  distribution (joint laws) (fun _ => True).
Proof.
  induction 1 as [|L rest D _ IH]; [now apply certain_distribution|].
  apply (bind_distribution D); intros a _. apply (bind_distribution IH); intros.
  now apply certain_distribution.
Qed.

(** * Equations 1 and 2 *)

Section Equations.
  (** An outcome is all that can happen between one user and one item. The two equations differ
      in [hit]: the item is relevant (1), or relevant and in the test data (2). *)
  Context {item outcome : Type} (model : item -> law outcome) (train hit : outcome -> bool).

  Definition skip_chance (i : item) : R := chance (model i) train.
  Definition hit_chance (i : item) : R := chance (model i) (fun o => hit o && negb (train o)).

  (** One user's score: skip the training data, and count the hits among the rest. *)
  Definition counted (discount : nat -> R) (outcomes : list outcome) : R :=
    let shown := filter (fun o => negb (train o)) outcomes in
    discounted discount (fun o => if hit o then 1 else 0) shown.

  (** The paper's sum: an item counts if it is a hit and all those above it are skipped. *)
  Fixpoint paper_sum (ranking : list item) : R :=
    match ranking with [] => 0 | i :: rest => hit_chance i + skip_chance i * paper_sum rest end.

  Variables (C : catalogue item) (metric : item -> R) (order : list nat).
  Hypothesis Model : every_item C (fun i => distribution (model i) (fun _ => True)).
  (** The metric is p(hit | ~train, i): f in equation 3, and f_hat in equation 4. *)
  Hypothesis Metric : every_item C (fun i => (1 - skip_chance i) * metric i = hit_chance i).
  Hypothesis Order : Permutation (ids C) order.

  Let on_targets discount l :=
    expect (targets (fun x => skip_chance (C x)) l) (discounted discount (fun x => metric (C x))).

  Lemma on_targets_cons discount x l : incl (x :: l) (ids C) -> NoDup l ->
    on_targets discount (x :: l)
    = discount O * hit_chance (C x) + skip_chance (C x) * on_targets discount l
      + (1 - skip_chance (C x)) * on_targets (fun n => discount (S n)) l.
  Proof.
    intros [X I]%incl_cons_inv N; unfold on_targets; rewrite expect_targets; cbn [discounted].
    erewrite expect_shift, <- (Metric x X); [ring|].
    apply targets_distribution; [easy|]. intros y Y; apply (chance_between (Model y (I y Y))).
  Qed.

  Lemma counted_on_targets l : NoDup l -> incl l (ids C) -> forall discount,
    expect (joint (map (fun x => model (C x)) l)) (counted discount) = on_targets discount l.
  Proof.
    induction 1 as [|x l _ N IH]; intros I discount; [easy|].
    rewrite on_targets_cons by easy. apply incl_cons_inv in I as [X I].
    assert (D : distribution (joint (map (fun x => model (C x)) l)) (fun _ => True)).
    { apply joint_distribution, Forall_map, Forall_forall; auto. }
    set (skipped := on_targets discount l). set (shown := on_targets _ l).
    cbn [map]; rewrite expect_joint.
    rewrite (expect_ext _ _ (fun o => shown + ((skipped - shown) * (if train o then 1 else 0)
      + discount O * (if hit o && negb (train o) then 1 else 0)))).
    - rewrite (expect_shift (Model x X)), expect_plus, !expect_times.
      unfold hit_chance, skip_chance, chance; ring.
    - intros o; unfold skipped, shown; rewrite <- !(IH I); unfold counted; cbn [filter].
      destruct (train o); cbn [negb discounted].
      + rewrite andb_false_r; ring.
      + rewrite (expect_shift D), andb_true_r; ring.
  Qed.

  Lemma order_is_catalogue : NoDup order /\ incl order (ids C).
  Proof. split; [rewrite <- Order; apply ids_distinct|]. intros x; now rewrite Order. Qed.

  (** At any cut-off, the mean of what is counted over all joint outcomes is [expected_at]. *)
  Theorem counted_is_expected_at discount :
    expect (joint (map (fun x => model (C x)) order)) (counted discount)
    = expected_at discount C skip_chance metric order.
  Proof.
    rewrite counted_on_targets by apply order_is_catalogue. symmetry.
    apply targets_in_order; auto using ids_distinct. intros x X; apply (chance_between (Model x X)).
  Qed.

  (** Expected P@1 is the paper's sum, and is the METRIC(RANKER) of which goals speak. *)
  Theorem equations_1_and_2 :
    let precision := expect (joint (map (fun x => model (C x)) order)) (counted (cut_off 1)) in
    precision = paper_sum (map C order) /\
    precision = expected C skip_chance metric (in_order order).
  Proof.
    split; [|now rewrite counted_is_expected_at, expected_at_1].
    destruct order_is_catalogue as [N I]. rewrite counted_on_targets by easy. clear Order.
    induction N as [|x l _ N IH]; [cbn; ring|].
    rewrite on_targets_cons, IH by eauto with datatypes.
    replace (on_targets _ l) with 0; [cbn; field|].
    unfold on_targets; rewrite (expect_ext _ _ (fun _ => 0)), expect_zero; [easy|].
    induction a; cbn in *; lra.
  Qed.
End Equations.

(** * Two rankers, at any cut-off *)

(** Pair each shared item with itself, and the others of one list with the others of the other. *)
Lemma pair_off (g h : nat -> R) A : NoDup A -> forall B, NoDup B -> length A = length B ->
  (forall x y, In x A -> In y B -> x = y \/ ~ In x B /\ ~ In y A -> 0 <= g x + h y) ->
  0 <= total g A + total h B.
Proof.
  induction 1 as [|x A New NA IH]; intros B NB Size Pairs; [destruct B; simpl; (easy || lra)|].
  assert (exists y, In y B /\ (x = y \/ ~ In x B /\ ~ In y (x :: A))) as (y & Y & Partner).
  { destruct (in_dec Nat.eq_dec x B) as [|Out]; [eauto|].
    destruct (Forall_Exists_dec _ (fun y => in_dec Nat.eq_dec y A) B) as [All|Some].
    - rewrite Forall_forall in All. apply (NoDup_incl_length NB) in All. simpl in Size; lia.
    - apply Exists_exists in Some as (y & ? & ?). exists y; simpl; intuition congruence. }
  pose proof (Pairs x y (in_eq _ _) Y Partner).
  destruct (in_split _ _ Y) as (l & m & ->). apply NoDup_remove in NB as [NB Gone].
  rewrite total_middle. enough (0 <= total g A + total h (l ++ m)) by (simpl; lra).
  apply IH; [easy|rewrite app_length in *; simpl in *; lia|].
  intros a b Ia Ib Apart. apply Pairs; rewrite ?in_app_iff in *; simpl in *; [tauto|tauto|].
  destruct Apart; [tauto|]. right; intuition congruence.
Qed.

Lemma in_firstn {A} k (l : list A) a : In a (firstn k l) -> In a l.
Proof. intros I; rewrite <- (firstn_skipn k l); auto with datatypes. Qed.

Lemma firstn_distinct {A} (l : list A) : NoDup l -> forall k, NoDup (firstn k l).
Proof. induction 1; intros [|k]; simpl; constructor; eauto using in_firstn. Qed.

Lemma firstn_before {A} (before : A -> A -> Prop) l : StronglySorted before l ->
  forall k x y, In x (firstn k l) -> In y l -> ~ In y (firstn k l) -> before x y.
Proof.
  induction 1 as [|a l _ IH F]; intros [|k] x y; simpl; try easy.
  rewrite Forall_forall in F. intros [<-|X] [->|Y] Out; (tauto || eauto).
Qed.

(** Abel's summation: a falling discount is a mixture of cut-offs. *)
Lemma by_cut_offs {A} (g h : A -> R) l : forall m discount sum,
  falling discount -> length l = length m ->
  (forall k, 0 <= sum + total g (firstn k l) + total h (firstn k m)) ->
  0 <= discount O * sum + discounted discount g l + discounted discount h m.
Proof.
  induction l as [|a l IH]; intros [|b m] discount sum Falls Size Cuts; try easy; simpl.
  - pose proof (Cuts O); pose proof (Falls O); simpl in *; nra.
  - assert (Next : forall k, 0 <= sum + g a + h b + total g (firstn k l) + total h (firstn k m)).
    { intros k; specialize (Cuts (S k)); simpl in Cuts; lra. }
    pose proof (IH m (fun n => discount (S n)) _ (fun n => Falls (S n)) (eq_add_S _ _ Size) Next).
    pose proof (Next O); pose proof (Falls O); simpl in *; nra.
Qed.

Lemma by_cut_offs_from_zero {A} (g h : A -> R) l m discount :
  falling discount -> length l = length m ->
  (forall k, 0 <= total g (firstn k l) + total h (firstn k m)) ->
  0 <= discounted discount g l + discounted discount h m.
Proof.
  intros Falls Size Cuts.
  enough (0 <= discount O * 0 + discounted discount g l + discounted discount h m) by lra.
  apply by_cut_offs; auto. intros k; specialize (Cuts k); lra.
Qed.

Theorem top_item_rule_at_k {item} (C : catalogue item) discount t score1 score2 g h order1 order2 :
  falling discount ->
  every_item C (fun i => 0 <= t i <= 1) ->
  sorts C score1 order1 -> sorts C score2 order2 ->
  every_pair C (fun i j => score1 j <= score1 i -> score2 i <= score2 j -> 0 <= g i + h j) ->
  0 <= expected_at discount C t g order1 + expected_at discount C t h order2.
Proof.
  intros Falls Chance [P1 Sorted1] [P2 Sorted2] Pairs. unfold expected_at; rewrite <- expect_plus.
  apply (expect_above_zero (targets_distribution _ _ (ids_distinct C) Chance) false).
  intros T [_ I]; simpl. apply (among_sorted _ T) in Sorted1, Sorted2.
  assert (N1 : NoDup (among T order1)) by (apply NoDup_filter; rewrite <- P1; apply ids_distinct).
  assert (N2 : NoDup (among T order2)) by (apply NoDup_filter; rewrite <- P2; apply ids_distinct).
  assert (P : Permutation (among T order1) (among T order2)).
  { apply NoDup_Permutation; auto. intros x; now rewrite !in_among, <- P1, <- P2. }
  apply by_cut_offs_from_zero; auto using Permutation_length. intros k.
  apply pair_off; auto using firstn_distinct.
  { now rewrite !firstn_length, (Permutation_length P). }
  intros x y X Y Partner.
  pose proof (in_firstn _ _ _ X) as X1; pose proof (in_firstn _ _ _ Y) as Y2.
  apply (Pairs x); [now apply I, (in_among T order1)|now apply I, (in_among T order2)| |].
  - destruct Partner as [->|[_ Out]]; [lra|].
    apply (firstn_before _ _ Sorted1 k); now rewrite ?P.
  - destruct Partner as [->|[Out _]]; [lra|].
    apply (firstn_before _ _ Sorted2 k); now rewrite <- ?P.
Qed.

(** * The same rule, with the questions of [top_item_rule] *)

Definition gap_at_k {item} discount (C : catalogue item) t c0 terms : R :=
  let value '(u, order) := expect (metrics_of u) (fun m => expected_at discount C t m order) in
  c0 + total value terms.

Lemma expected_at_worth {item} discount (C : catalogue item) t u order :
  expect (metrics_of u) (fun m => expected_at discount C t m order)
  = expected_at discount C t (worth u) order.
Proof.
  unfold expected_at; rewrite expect_swap; apply expect_ext; intros T. revert discount.
  induction (among T order) as [|x l IH]; intros discount; simpl; [apply expect_zero|].
  now rewrite expect_plus, expect_times, IH.
Qed.

(** A weak goal with no constant and at most two rankers carries from P@1 to every cut-off. *)
Theorem carries_to_cut_offs {item} discount (C : catalogue item) t c0 terms :
  every_item C (fun i => 0 <= t i <= 1) ->
  falling discount /\ (length terms <= 2)%nat ->
  Forall (fun '(u, order) => sorts C (score_of u) order) terms ->
  c0 = 0 ->
  questions false C t c0 (map fst terms) ->
  above_zero false (gap_at_k discount C t c0 terms).
Proof.
  intros Chance [Falls Few] Sorted -> [Tops _]; unfold gap_at_k.
  destruct terms as [|[u first] [|[v second] [|]]]; simpl in *; try (lra || lia);
    rewrite !expected_at_worth; pose proof (Forall_inv Sorted) as First; simpl in First.
  - set (value := expected_at _ _ _ _ _). enough (0 <= value + value) by lra.
    assert (Each : every_item C (fun i => 0 <= 0 + worth u i)).
    { intros x X; apply (Tops [x]); [now intros y [<-|[]]|easy|].
      split; [now left|]. intros y [<-|[]]; lra. }
    apply (top_item_rule_at_k _ _ _ _ _ _ _ _ _ Falls Chance First First).
    intros x X y Y _ _; pose proof (Each x X); pose proof (Each y Y); simpl in *; lra.
  - pose proof (Forall_inv (Forall_inv_tail Sorted)) as Second; simpl in Second.
    rewrite Rplus_0_l, Rplus_0_r.
    apply (top_item_rule_at_k _ _ _ _ _ _ _ _ _ Falls Chance First Second).
    intros x X y Y Higher Lower. rewrite <- (Rplus_0_l (worth u (C x))).
    apply (Tops [x; y]); [now intros z [<-|[<-|[]]]|easy| |];
      (split; [simpl; tauto|intros z [<-|[<-|[]]]; lra]).
Qed.
