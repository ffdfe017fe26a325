wait(3);
for name in ["Plain", "Ghosts/Out", "Loyal"] {
    assert_eq(body("/Site/" + name).touching, ["/Site/Table"], name);
}
for name in ["Paired", "Ghosts/In", "Merged", "Picky", "Jointed"] {
    assert_eq(body("/Site/" + name).touching, ["ground"], name);
}
