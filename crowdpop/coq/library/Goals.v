(** All that an exported file needs, and the small steps between its goal and a rule. *)
From Crowdpop Require Export Certificates Exchange.

(** A model that draws each variable from a coin is a distribution. [Range] bounds the coins. *)
Ltac coins Range :=
  lazymatch goal with
  | |- distribution (bind _ _) _ =>
      apply (bind_distribution (P := fun _ => True)); [|intros ? _]; coins Range
  | |- distribution (certain _) _ => now apply certain_distribution
  | |- context [if ?parent then _ else _] => destruct parent; coins Range
  | |- _ => apply coin_distribution; clear - Range; lra
  end.

Lemma first_id {item} (C : catalogue item) : In O (ids C).
Proof. apply in_seq; pose proof (inhabited C); lia. Qed.

Create HintDb items discriminated.
#[export] Hint Resolve first_id giver_in_ids : items.
#[export] Hint Extern 1 (_ = _ :> nat) => congruence : items.

(** An item or a pair meets the givens, since those of the catalogue all do. *)
Ltac meets :=
  unfold every_dealt_pair, every_dealt_item, every_pair, every_item in *; auto with items.

(** A probability lies between 0 and 1, since the givens make the [Model] a distribution. *)
Ltac between Model :=
  unfold every_dealt_item, every_pair, every_item; intros;
  lazymatch goal with
  | |- _ <= conditional _ _ _ _ <= _ => apply conditional_between
  | |- _ => apply mass_between
  end; apply Model; meets.

(** Every ranker of a gap obeys its score. *)
Ltac obedient :=
  repeat (apply Forall_cons; [cbn [fst snd score_of]; unfold in_orders, by_score|]);
  lazymatch goal with
  | |- obeys _ _ random => apply random_obeys
  | |- obeys _ _ (ties_at_random _ _) => apply ties_at_random_obeys
  | |- obeys _ no_score (in_order _) =>
      apply in_order_obeys, any_order_sorts; unfold ids in *; cbn; auto
  | |- obeys _ _ (in_order _) => now apply in_order_obeys
  | |- _ => apply Forall_nil
  end.

(** Every order of a gap sorts by its score. *)
Ltac all_sorted :=
  repeat (apply Forall_cons; [try apply any_order_sorts; assumption|]); apply Forall_nil.

(** Two sums of the same terms, rearranged. The terms may need writing out to look the same. *)
Ltac rearranged :=
  unfold gap, gap_at_k, dealt_gap, worth;
  cbn [total expect map metrics_of score_of fst snd item_at with_items dealt];
  first [unfold Rdiv; ring|write_out; unfold Rdiv; ring].

(** The goal as typed follows from its gaps. *)
Ltac from_gaps := unfold above_zero in *; repeat apply conj; lra.

Lemma restated {strict a b} : above_zero strict a -> b = a -> above_zero strict b.
Proof. now intros ? ->. Qed.

(** Combination: a gap is the sum of two others. *)
Lemma bridge {strict a b c} :
  above_zero strict a -> above_zero false b -> c = a + b -> above_zero strict c.
Proof. destruct strict; simpl; lra. Qed.

(** The mean over groups of users, each given as (its share, its gap). *)
Lemma over_groups {strict} (groups : law R) c :
  expect groups (fun _ => 1) = 1 ->
  c = expect groups (fun g => g) ->
  Forall (fun group => 0 <= fst group <= 1 /\ above_zero strict (snd group)) groups ->
  above_zero strict c.
Proof.
  intros Total -> Each; apply (expect_above_zero (P := above_zero strict)); [|easy].
  split; [easy|]. eapply Forall_impl; [|apply Each]. simpl; tauto.
Qed.

(** Two sums of the same terms, weighted by shares of the users that add up to 1. *)
Ltac by_shares :=
  cbn [expect];
  repeat match goal with
    | |- context [expected ?C ?t ?m ?shows] => generalize (expected C t m shows)
    | |- context [expected_at ?d ?C ?t ?m ?order] => generalize (expected_at d C t m order)
    end; intros;
  write_out; unfold Rdiv; ring.

Ltac in_groups Model :=
  lazymatch goal with
  | |- _ = _ => by_shares
  | _ => repeat apply Forall_cons; try apply Forall_nil; (split; [between Model|assumption])
  end.

(** A rule's [questions], one by one as the prover asks them. *)
Section Questions.
  Context {item : Type} (C : catalogue item) (D : nat -> item).
  Context (t : item -> R) (c0 : R) (terms : list (term item)).
  Hypothesis Chance : forall x, In x (ids C) -> 0 <= t (D x) <= 1.
  Hypothesis Tops : forall T, (forall x, In x T -> In x (ids C)) -> at_top_items D T terms c0.
  Let alone i := (1 - t i) * (c0 + total (fun u => worth u i) terms) + t i * c0.

  Lemma at_same_item x : In x (ids C) -> 0 <= c0 + total (fun u => worth u (D x)) terms.
  Proof.
    intros X. specialize (Tops [x] ltac:(now intros y [<-|[]])). clear - Tops. revert c0 Tops.
    induction terms as [|u rest IH]; simpl; intros c Top; [lra|].
    rewrite <- Rplus_assoc; apply IH, Top; split; [now left|]. intros y [<-|[]]; lra.
  Qed.

  Lemma weak_questions :
    (forall x, In x (ids C) -> c0 >= 0 \/ alone (D x) >= 0) ->
    questions false (with_items C D) t c0 terms.
  Proof.
    intros One; split; [intros T I _; now apply Tops|]. intros x X.
    pose proof (Chance x X); pose proof (at_same_item x X).
    destruct (One x X); unfold alone in *; split; simpl; nra.
  Qed.

  Lemma strict_questions :
    (forall x, In x (ids C) -> alone (D x) > 0) -> (forall x, In x (ids C) -> t (D x) > 0) ->
    questions true (with_items C D) t c0 terms.
  Proof using Chance Tops.
    intros One Skipped; split; [intros T I _; now apply Tops|].
    intros x X; split; [now apply Skipped|now apply One].
  Qed.
End Questions.

(** State such a question in the goal's own scores and metrics. *)
Ltac plainly :=
  cbn [at_top_items total]; unfold top, worth; cbn [expect score_of metrics_of].

(** The library's main results, whose axioms every project prints with those of its theorems. *)
Definition rules :=
  (@equations_1_and_2, @expected_is_precision, @counted_is_expected_at, @top_item_rule,
   @carries_to_cut_offs, @top_item_rule_in_each_deal, @exchange_rule_same_relevance,
   @exchange_rule_same_rest).
