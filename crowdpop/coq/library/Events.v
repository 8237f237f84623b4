(** The probabilities that goals mention, for any model of one user and one item. *)
From Crowdpop Require Export Precision.

Section Events.
  Context {item outcome : Type} (model : item -> law outcome).

  Definition no (event : outcome -> bool) (o : outcome) : bool := negb (event o).

  Definition all_of (events : list (outcome -> bool)) (o : outcome) : bool :=
    forallb (fun event => event o) events.

  (** p(events | i) *)
  Definition mass events (i : item) : R := chance (model i) (all_of events).

  (** p(events | given, i) *)
  Definition conditional events given (i : item) : R := mass (events ++ given) i / mass given i.

  Definition is_model (i : item) : Prop := distribution (model i) (fun _ => True).

  Lemma mass_between events i : is_model i -> 0 <= mass events i <= 1.
  Proof. intros D; apply (chance_between D). Qed.

  Lemma conditional_between events given i : is_model i -> 0 <= conditional events given i <= 1.
  Proof.
    intros D; unfold conditional. destruct (mass_between (events ++ given) i D) as [Joint _].
    assert (Less : mass (events ++ given) i <= mass given i).
    { apply (expect_le D); intros o _; unfold all_of; rewrite forallb_app.
      destruct (forallb _ events), (forallb _ given); simpl; lra. }
    destruct Joint as [Joint|<-]; [|lra].
    assert (0 < / mass given i) by (apply Rinv_0_lt_compat; lra).
    assert (mass given i * / mass given i = 1) by (field; lra). unfold Rdiv; nra.
  Qed.

  (** Goals speak of expected P@1 over the joint distribution. With [hit] = [rel] the metric is f
      and this is equation 1; with [hit] = [rel; test] it is f_hat, and this is equation 2. *)
  Theorem expected_is_precision (C : catalogue item) train hit order :
    every_item C is_model ->
    every_item C (fun i => mass [no train] i > 0) ->
    Permutation (ids C) order ->
    expected C (mass [train]) (conditional hit [no train]) (in_order order)
    = expect (joint (map (fun x => model (C x)) order)) (counted train (all_of hit) (cut_off 1)).
  Proof.
    intros Model Shown Order.
    assert (Skip : forall i, mass [train] i = skip_chance model train i).
    { intros i; apply expect_ext; intros o; cbn; now destruct (train o). }
    rewrite (expected_ext C _ (skip_chance model train)) by (intros x _; apply Skip).
    symmetry; apply equations_1_and_2; auto. intros x X; specialize (Shown x X); cbn in Shown.
    replace (1 - skip_chance model train (C x)) with (mass [no train] (C x)).
    - unfold conditional, Rdiv; rewrite Rmult_comm, Rmult_assoc, Rinv_l, Rmult_1_r by lra.
      apply expect_ext; intros o; unfold all_of, no; rewrite forallb_app; cbn.
      now rewrite andb_true_r.
    - enough (mass [no train] (C x) + skip_chance model train (C x) = 1) by lra.
      rewrite <- (expect_constant (Model x X) 1); unfold mass, skip_chance, chance.
      rewrite <- expect_plus; apply expect_ext; intros o; unfold all_of, no; cbn.
      destruct (train o); cbn; lra.
  Qed.
End Events.
