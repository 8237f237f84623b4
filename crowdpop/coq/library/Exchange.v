(** The exchange rule: when relevance is dealt at random, the top items may be taken to share
    the half of their parameters that the rankers ignore. *)
From Crowdpop Require Export Deals TopItems.

(** The terms of a gap, each with the ranker that breaks its score's ties at random. *)
Definition shuffled {item} (C : catalogue item) (terms : list (term item)) :=
  map (fun u => (u, ties_at_random C (score_of u))) terms.

Lemma shuffled_obey {item} (C : catalogue item) terms : all_obey C (shuffled C terms).
Proof. apply Forall_map, Forall_forall; intros; apply ties_at_random_obeys. Qed.

Lemma shuffled_terms {item} (C : catalogue item) terms : map fst (shuffled C terms) = terms.
Proof. unfold shuffled; rewrite map_map; apply map_id. Qed.

(** * The mean of a value over the targets of the highest score *)

Definition at_best (T : list nat) (score value : nat -> R) : R :=
  expect (uniform (filter (scores_highest score T) T)) value.

Lemma at_best_ext T score score' value :
  (forall x, In x T -> score x = score' x) -> at_best T score value = at_best T score' value.
Proof.
  intros E; unfold at_best; do 2 f_equal; apply filter_ext_in; intros x X.
  apply eq_true_iff_eq; rewrite !scores_highest_spec.
  split; intros H y Y; specialize (H y Y); rewrite (E x X), (E y Y) in *; easy.
Qed.

Lemma at_best_swap T x z score value : NoDup T -> In x T -> In z T ->
  at_best T (fun y => score (swap x z y)) (fun y => value (swap x z y)) = at_best T score value.
Proof.
  intros N X Z; unfold at_best; rewrite <- (uniform_map (swap x z)). apply uniform_permutation.
  apply NoDup_Permutation; [|now apply NoDup_filter|].
  { apply (NoDup_map_inv (swap x z)).
    rewrite map_map, (map_ext _ _ (swap_twice x z)), map_id. now apply NoDup_filter. }
  intros y; rewrite in_map_iff. setoid_rewrite filter_In; setoid_rewrite scores_highest_spec. split.
  - intros (w & <- & W & Top); split; [now apply swap_in|].
    intros v V; rewrite <- (swap_twice x z v); auto using swap_in.
  - intros [Y Top]; exists (swap x z y); rewrite swap_twice; auto 6 using swap_in.
Qed.

Definition only (x : nat) (v : R) (y : nat) : R := if Nat.eq_dec y x then v else 0.

Lemma total_only T y value : NoDup T -> In y T -> total (fun x => only x (value x) y) T = value y.
Proof.
  intros N (l & m & ->)%in_split. apply NoDup_remove_2 in N. rewrite total_middle.
  unfold only at 1; destruct Nat.eq_dec; [|easy].
  induction (l ++ m); simpl in *; [lra|].
  unfold only at 1; destruct Nat.eq_dec; [now destruct N; left|].
  rewrite Rplus_0_l; tauto.
Qed.

Lemma at_best_by_item T score value : T <> [] -> NoDup T ->
  at_best T score value = total (fun x => at_best T score (only x (value x))) T.
Proof.
  intros Some N; unfold at_best; rewrite <- expect_total.
  apply (expect_eq (ties_distribution score T Some)); intros y [Y _]; now rewrite total_only.
Qed.

Lemma uniform_total {A} (l : list A) f : expect (uniform l) f = / INR (length l) * total f l.
Proof. unfold uniform; generalize (/ INR (length l)); intros w; induction l; simpl; lra. Qed.

(** * Exchanging one half of the parameters

    [value g x] is what item x is worth when it holds the p(rel|i) of item g. *)

Section Halves.
  Context {item : Type} (C : catalogue item) (T : list nat).
  Context (score : nat -> R) (value : nat -> nat -> R).
  Hypotheses (Some : T <> []) (Distinct : NoDup T) (Inside : incl T (ids C)).
  Let mean (F : (nat -> nat) -> R) := mean_over_deals C (fun deal => F (giver deal (ids C))).

  Lemma exchange_givers z : In z T ->
    mean (fun g => at_best T score (fun x => value (g x) x))
    = mean (fun g => at_best T score (fun x => value (g z) x)).
  Proof.
    intros Z; unfold mean, mean_over_deals, at_best.
    rewrite !(expect_swap (uniform (permutations _))).
    apply (expect_eq (ties_distribution score T Some)); intros x [X _].
    pose proof (deals_exchangeable C x z (fun g => value (g x) x) (Inside x X) (Inside z Z)) as E.
    cbn beta in E; now rewrite swap_first in E.
  Qed.

  Lemma exchange_receivers :
    mean (fun g => at_best T (fun x => score (g x)) (fun x => value (g x) x))
    = expect (uniform T)
        (fun z => mean (fun g => at_best T (fun x => score (g x)) (fun x => value (g x) z))).
  Proof.
    (* What x earns, when it is shown, with the other parameters of z. *)
    set (earns x z g := at_best T (fun y => score (g y)) (only x (value (g x) z))).
    assert (Split : forall other, mean (fun g => at_best T (fun x => score (g x))
      (fun x => value (g x) (other x))) = total (fun x => mean (earns x (other x))) T).
    { intros other; unfold mean, mean_over_deals; rewrite <- expect_total.
      apply expect_ext; intros; now apply at_best_by_item. }
    assert (Same : forall x z, In x T -> In z T -> mean (earns x z) = mean (earns z z)).
    { intros x z X Z; unfold mean; rewrite (deals_exchangeable C x z (earns x z)) by auto.
      apply expect_ext; intros deal; unfold earns; symmetry.
      rewrite <- (at_best_swap T x z), swap_first by easy. apply expect_ext; intros y.
      unfold only, swap; repeat destruct Nat.eq_dec; congruence. }
    rewrite (Split (fun x => x)), uniform_total, <- total_times. apply total_ext; intros z Z.
    rewrite (Split (fun _ => z)), <- uniform_total. symmetry.
    pose proof (uniform_distribution T Some) as D.
    rewrite (expect_eq D _ (fun _ => mean (earns z z))); [apply (expect_constant D)|auto].
  Qed.
End Halves.

(** * The rules *)

Definition dealt_gap {item} mix (C : catalogue item) t c0 terms : R :=
  let value '(u, shows) := expect (metrics_of u) (fun m => dealt_expected mix C t m shows) in
  c0 + total value terms.

Definition in_deal {item} deal D (terms : list (term item * dealt_ranker item)) :=
  map (fun us => (fst us, snd us deal D)) terms.

Lemma dealt_gap_by_deal {item} mix (C : catalogue item) t c0 terms :
  dealt_gap mix C t c0 terms
  = mean_over_deals C
      (fun deal => let D := dealt mix C deal in gap D t c0 (in_deal deal D terms)).
Proof.
  unfold dealt_gap, mean_over_deals, gap, in_deal.
  rewrite (expect_shift (deals_distribution _)), (expect_ext _ _ _ (fun _ => total_map _ _ _)).
  rewrite expect_total; f_equal; apply total_ext; intros [u shows] _; apply expect_swap.
Qed.

(** The top-item rule holds in each deal, and so for their mean. *)
Theorem top_item_rule_in_each_deal {item} strict mix (C : catalogue item) t c0 terms :
  every_dealt_item mix C (fun i => 0 <= t i <= 1) ->
  (forall deal, all_obey (dealt mix C deal) (in_deal deal (dealt mix C deal) terms)) ->
  (forall deal, questions strict (dealt mix C deal) t c0 (map fst terms)) ->
  above_zero strict (dealt_gap mix C t c0 terms).
Proof.
  intros Chance Obey Questions; rewrite dealt_gap_by_deal.
  apply (expect_above_zero (deals_distribution _)); intros deal _. apply top_item_rule; auto.
  - intros x X; now apply (Chance _ (giver_in_ids C deal x)).
  - unfold in_deal; rewrite map_map; apply Questions.
Qed.

Section Rule.
  Context {item : Type} (strict : bool) (mix : item -> item -> item) (C : catalogue item).
  Context (t : item -> R) (c0 : R) (terms : list (term item)).

  (** [f] has one value for all the items that the deals can make of one receiver. *)
  Definition ignores_relevance (f : item -> R) : Prop :=
    forall a b x, In a (ids C) -> In b (ids C) -> In x (ids C) ->
    f (mix (C a) (C x)) = f (mix (C b) (C x)).

  (** [f] has one value for all the items that the deals can make of one giver. *)
  Definition follows_relevance (f : item -> R) : Prop :=
    forall a b x, In a (ids C) -> In b (ids C) -> In x (ids C) ->
    f (mix (C x) (C a)) = f (mix (C x) (C b)).

  Let the_gap := dealt_gap mix C t c0 (map (fun u => (u, by_score (score_of u))) terms).

  Hypothesis Chance : every_dealt_item mix C (fun i => 0 <= t i <= 1).
  Hypothesis Unmoved : ignores_relevance t.

  Let earned T u (D : nat -> item) :=
    at_best T (fun x => score_of u (D x)) (fun x => worth u (D x)).

  (** Both forms of the rule replace each dealt catalogue by the catalogues [flat deal z]. *)
  Lemma by_flat_catalogues (flat : list nat -> nat -> nat -> item) :
    (forall deal x, flat deal x x = dealt mix C deal x) ->
    (forall u T, In u terms -> T <> [] -> NoDup T -> incl T (ids C) ->
       mean_over_deals C (fun deal => earned T u (dealt mix C deal))
       = expect (uniform T) (fun z => mean_over_deals C (fun deal => earned T u (flat deal z)))) ->
    (forall deal z, In z (ids C) -> questions strict (with_items C (flat deal z)) t c0 terms) ->
    above_zero strict the_gap.
  Proof.
    intros Diagonal Exchanged Questions. pose proof (deals_distribution (ids C)) as Deals.
    set (user D T := gap_at (item := item) (item_at D) c0 (shuffled D terms) T).
    assert (Earned : forall D T, user D T = c0 + total (fun u => earned T u D) terms).
    { intros; unfold user, gap_at, shuffled; now rewrite total_map. }
    replace the_gap with (expect (targets (fun x => t (mix (C x) (C x))) (ids C))
      (fun T => mean_over_deals C (fun deal => user (dealt mix C deal) T))).
    2: { unfold the_gap; rewrite dealt_gap_by_deal; unfold mean_over_deals; rewrite expect_swap.
      apply expect_ext; intros deal. unfold in_deal; rewrite map_map.
      rewrite gap_by_user by (intros x X; now apply (Chance _ (giver_in_ids C deal x))).
      f_equal; apply targets_ext; intros x X; apply Unmoved; auto using giver_in_ids. }
    apply mean_over_targets; auto using ids_inhabited, ids_distinct.
    - intros x X; now apply (Chance x X).
    - intros T Some N I. pose proof (uniform_distribution T Some) as Targets.
      replace (mean_over_deals _ _) with (expect (uniform T)
        (fun z => mean_over_deals C (fun deal => user (with_items C (flat deal z)) T))).
      + apply (expect_above_zero Targets false); intros z Z.
        apply (expect_above_zero Deals false); intros deal _.
        apply gap_at_many; auto using shuffled_obey. rewrite shuffled_terms.
        apply Questions; auto.
      + unfold mean_over_deals in *. erewrite expect_ext.
        2: { intros z; rewrite (expect_ext _ _ _ (fun _ => Earned _ T)).
          now rewrite (expect_shift Deals), expect_total. }
        rewrite (expect_ext _ _ _ (fun _ => Earned _ T)).
        rewrite (expect_shift Deals), (expect_shift Targets).
        rewrite !expect_total; f_equal; apply total_ext; intros u U; symmetry; now apply Exchanged.
    - intros x X.
      assert (One : forall deal, at_one_item strict t c0 terms (dealt mix C deal x)).
      { intros deal; rewrite <- Diagonal; now apply (Questions deal x X). }
      assert (Tx : forall deal, t (dealt mix C deal x) = t (mix (C x) (C x))).
      { intros deal; apply Unmoved; auto using giver_in_ids. }
      split; [rewrite <- (Tx []); apply One|].
      unfold mean_over_deals; rewrite <- !expect_times, <- expect_plus.
      apply (expect_above_zero Deals); intros deal _. unfold user.
      rewrite gap_at_none, gap_at_one, shuffled_terms, <- (Tx deal); auto using shuffled_obey.
      apply One.
  Qed.

  (** If every ranker ignores p(rel|i), ask only about top items that share it. *)
  Theorem exchange_rule_same_relevance :
    Forall (fun u => ignores_relevance (score_of u)) terms ->
    (forall y, In y (ids C) ->
       questions strict (with_items C (fun x => mix (C y) (C x))) t c0 terms) ->
    above_zero strict the_gap.
  Proof.
    rewrite Forall_forall; intros Ignores Questions.
    apply (by_flat_catalogues (fun deal z x => mix (C (giver deal (ids C) z)) (C x)));
      auto using giver_in_ids.
    intros u T U Some N I; unfold earned; cbn. pose proof (uniform_distribution T Some) as Targets.
    rewrite <- (expect_constant Targets (mean_over_deals _ _)) at 1.
    apply (expect_eq Targets); intros z Z.
    pose proof (exchange_givers C T (fun x => score_of u (mix (C x) (C x)))
      (fun g x => worth u (mix (C g) (C x))) Some I z Z) as E.
    etransitivity; [|etransitivity; [exact E|]]; apply expect_ext; intros deal;
      apply at_best_ext; intros x X; apply (Ignores u U); auto using giver_in_ids.
  Qed.

  (** If every ranker depends on p(rel|i) alone, ask only about top items that share the rest. *)
  Theorem exchange_rule_same_rest :
    Forall (fun u => follows_relevance (score_of u)) terms ->
    (forall z from, In z (ids C) -> (forall x, In (from x) (ids C)) ->
       questions strict (with_items C (fun x => mix (C (from x)) (C z))) t c0 terms) ->
    above_zero strict the_gap.
  Proof.
    rewrite Forall_forall; intros Follows Questions.
    apply (by_flat_catalogues (fun deal z x => mix (C (giver deal (ids C) x)) (C z)));
      auto using giver_in_ids.
    intros u T U Some N I; unfold earned; cbn.
    pose proof (exchange_receivers C T (fun g => score_of u (mix (C g) (C g)))
      (fun g x => worth u (mix (C g) (C x))) Some N I) as E.
    etransitivity; [|etransitivity; [exact E|]];
      [|apply (expect_eq (uniform_distribution T Some)); intros z Z]; apply expect_ext; intros deal;
      apply at_best_ext; intros x X; apply (Follows u U); auto using giver_in_ids.
  Qed.
End Rule.
