# Topics of `beacon ask`. Beside the keys of cancers.yml, a topic may have:
#   signs      wordings that stand for the whole topic in a criterion, such as its test
#   wider      wordings for something that holds the whole topic; only a bar on them counts
#   opposites  wordings that say a patient does not have it
#   implied    qualifiers that do not narrow it; "within" stands for any time window
topics:
  # Infections
  HIV:
    signs: HIV 1|2, HIV 1 2, antiHIV
    implied: active, within, serious, significant, severe
  hepatitis B:
    signs: HBsAg, HBs Ag|antigen, HBV DNA, hepatitis B surface antigen, HepB
    wider: viral hepatitis
    implied: within
  hepatitis C:
    signs: HCVAb, HCV RNA, HepC
    wider: viral hepatitis
    implied: within
  tuberculosis:
  COVID-19:
  active infection:
    signs: infection, infectious disease|process
    except: HIV|HBV|HCV|virus|hepatitis infection, hepatitis B|C infection, infection with-HIV,
      HIV 1 infection, HIV|HBV|HCV|hepatitis infected, non-infectious
    implied: active, acute, current
  live vaccine:
    names: live vaccine, live attenuated vaccine, live ... vaccine

  # The nervous system
  brain metastases:
    names: brain|CNS|intracranial|intracerebral|cranial metastasis, central nervous system metastasis
    signs: brain|CNS involvement|=secondaries|spread, central nervous system involvement,
      brain|CNS|intracranial metastatic disease|lesion|tumor, central nervous system metastatic disease,
      metastasis ... in-the-brain|to-the-brain|of-the-brain|to-brain|in-the-CNS|to-the-CNS|to-CNS,
      spread|metastasized to-the-brain,
      metastasis ... central nervous system
    kinds: brainstem|cerebellar metastasis, brain stem metastasis
  leptomeningeal disease:
    names: leptomeningeal|lepto-meningeal, LMD, carcinomatous|cancerous|neoplastic meningitis,
      meningeal metastasis|carcinomatosis|disease|involvement
  spinal cord compression:
    names: cord compression
  seizures:
    names: epilepsy, convulsion, seizure disorder
    kinds: status epilepticus
  stroke:
    signs: cerebral infarction
  dementia:
  peripheral neuropathy:
    names: neuropathy, polyneuropathy
    except: optic neuropathy
  psychiatric illness:
    names: psychiatric|mental disease|condition|diagnosis|problem|history|comorbidity, mental health disorder|condition|problem
    kinds: psychosis, psychotic
    includes: schizophrenia, bipolar disorder, major depressive disorder
  substance abuse:
    names: substance|drug abuse|dependence|addiction|misuse|abuser|addict, substance|drug use disorder, illicit drug
    includes: alcohol use disorder, opioid use disorder
  smoking:
    names: smoker, tobacco, cigarette
    opposites: non-smoker, non-smoking
    implied: active, regular

  # Reproduction
  pregnancy:
    names: pregnant, gravid, expectant mother, expecting-a-baby
    signs: gravidity, hCG test, positive|negative ... hCG, parturient
    kinds: singleton|twin|multiple gestation|pregnancy|fetus, single|one|live fetus,
      primigravida|multigravida|primigravid,
      women|woman ... gestation, women|woman in-labor, ectopic|molar|tubal|term pregnancy
    opposites: non-pregnant, non-pregnancy
    implied: within, active
  breastfeeding:
    names: breast feeding, breastfeed, =lactating, =lactation, =nursing
    except: nursing home|facility|staff|care|student|unit
    opposites: non-lactating, non-nursing, non-breastfeeding
    implied: within, active

  # Other diseases
  other cancers:
    names: other|another|second|additional|prior|previous|concurrent|concomitant|synchronous|coexisting malignancy|cancer|neoplasm,
      other|another|second|prior|previous|concurrent malignant tumor|disease, secondary malignancy
    signs: history-of malignancy|cancer, other|another type|form malignancy|cancer,
      malignancy|cancer other than
    kinds: active malignancy|cancer
    except: cancer therapy|treatment|chemotherapy|drug|agent|immunotherapy|surgery|vaccine|trial|directed|biopsy,
      other solid tumor, anti cancer|tumor
  autoimmune disease:
    names: autoimmune|auto-immune disease|condition|syndrome, autoimmunity, immune-mediated disease
    kinds: Sjogren, myasthenia gravis, autoimmune|auto-immune hepatitis|thyroiditis|anemia|cytopenia|hemolytic
    includes: lupus, rheumatoid arthritis, systemic sclerosis
  immunodeficiency:
    names: immune|immuno deficiency, immunocompromised, immuno-compromised, immune compromised
    except: human immunodeficiency, human immune|immuno deficiency, immunodeficiency virus,
      acquired immunodeficiency syndrome, acquired immune deficiency syndrome
  interstitial lung disease:
    names: ILD, pneumonitis, interstitial pneumonia|pneumonitis
    signs: lung fibrosis
  diabetes:
    signs: type-1-or-type-2 diabetes, type-1-or-2 diabetes, type-1-and-type-2 diabetes, type-1-and-2 diabetes,
      diabetes type-1-or-2, diabetes type-1-or-type-2
  hypertension:
  heart failure:
  myocardial infarction:
  QT prolongation:
    names: long|prolonged|prolongation QT|QTc|QTcF, LQTS
  bleeding disorder:
    names: bleeding|hemorrhagic|coagulation|clotting disorder|diathesis|tendency, coagulopathy
    kinds: hemophilia, Willebrand
  venous thromboembolism:
    signs: venous thrombosis, DVT, thromboembolism, thromboembolic

  # Organs and devices
  renal impairment:
    names: kidney impairment|insufficiency|failure|dysfunction|disease, CKD, impaired|abnormal kidney function
    kinds: ESRD, ESKD, nephropathy
    opposites: normal|adequate kidney function
  liver impairment:
    names: liver impairment|insufficiency|failure|dysfunction|disease, impaired|abnormal liver function
    kinds: cirrhosis, Child-Pugh B|C
    opposites: normal|adequate liver function
  dialysis:
    names: hemodialysis, kidney replacement therapy
    kinds: peritoneal dialysis
  liver metastases:
    signs: liver involvement|=secondaries
  organ transplant:
    names: solid organ transplant, organ allograft, transplanted organ
    signs: kidney|liver|heart|lung transplant, transplant recipient
  stem cell transplant:
    names: marrow|hematopoietic transplant, stem cell rescue|support, HSCT, SCT, HCT transplant, BMT,
      hematopoietic cell transplant
    kinds: ASCT, alloSCT, alloHSCT, allogeneic|autologous transplant
    except: allogeneic|allogenic organ|tissue
    implied: allogeneic, allogenic
  pacemaker:
    names: pace maker, cardiac pacing device

  # Treatments
  prior chemotherapy:
    names: chemotherapy, chemo, cytotoxic therapy|drug|agent, chemotherapeutic
    signs: chemoradiation, chemoradiotherapy, chemoimmunotherapy
    kinds: [taxane, anthracycline, "*taxel|*rubicin|*tecan", gemcitabine, capecitabine, fluorouracil]
    includes: prior platinum
    wider: &drug_treatment prior|previous systemic therapy|regimen,
      anticancer|anti-cancer|antitumor|anti-tumor|antineoplastic therapy|agent|drug
  prior platinum:
    names: platinum, platinum chemotherapy
    kinds: "*platin"
  prior immunotherapy:
    names: immunotherapy, immuno-therapy, immune therapy, immuno-oncology
    signs: checkpoint|check-point inhibitor|blockade|blocker|therapy|antibody, ICI, anti PD-1|PD-L1|PD-L2|CTLA-4,
      anti PD-L-1, PD-1|PD-L1|CTLA-4 inhibitor|antibody|blockade|blocker|agent|therapy|antagonist|directed|targeted,
      targeting|against PD-1|PD-L1|CTLA-4, anti programmed ... death, pembrolizumab, nivolumab, atezolizumab,
      durvalumab, ipilimumab, avelumab, cemiplimab, tremelimumab, chemoimmunotherapy
    wider: *drug_treatment
    except: allergen|allergy|sublingual immunotherapy
  prior radiotherapy:
    names: radiotherapy, =radiation, radiation therapy, irradiation, radio-therapy, XRT
    signs: chemoradiation, chemoradiotherapy
    kinds: brachytherapy, radiosurgery, SBRT, WBRT
    except: radiation pneumonitis|oncologist|oncology|exposure|field|port|necrosis
  prior hormone therapy:
    names: hormone|hormonal|endocrine therapy
    kinds: tamoxifen, aromatase inhibitor, androgen deprivation, antiandrogen, fulvestrant
    except: hormone replacement
  prior CAR-T therapy:
    names: CAR-T, chimeric antigen receptor
  major surgery:
    names: major operation, major surgical procedure
  corticosteroids:
    names: steroid, glucocorticoid, glucocorticosteroid, corticoid, cortico-steroid
    signs: prednisone, prednisolone, dexamethasone, methylprednisolone
    kinds: chronic steroid|corticosteroid|glucocorticoid
    except: anabolic steroid
  immunosuppressants:
    names: immunosuppressive|immunosuppressant|immuno-suppressive therapy|drug|medication|agent, immunosuppressant
    kinds: cyclosporine, tacrolimus, azathioprine, mycophenolate
  anticoagulants:
    names: anticoagulant, anticoagulation, anti-coagulant, anti-coagulation, blood thinner, DOAC, NOAC
    signs: warfarin, coumadin
    kinds: [heparin, "*xaban", dabigatran, enoxaparin]
    except: lupus anticoagulant

  # Biomarkers
  EGFR mutation:
    names: EGFR mutation|mutant|mutated|alteration|aberration|positive, EGFRm,
      epidermal growth factor receptor mutation, EGFR gene|activating|sensitizing|sensitive mutation
    signs: EGFR ... mutation|alteration|aberration, EGFR exon 19|21, EGFR L858R
    kinds: T790M, EGFR exon 20
    opposites: EGFR wild-type|wildtype|negative
  ALK rearrangement:
    names: ALK rearrangement|fusion|translocation|positive|alteration|mutation|aberration,
      anaplastic lymphoma kinase rearrangement|fusion|positive
    signs: ALK ... rearrangement|fusion|translocation|aberration
    opposites: ALK wild-type|wildtype|negative
  KRAS mutation:
    names: KRAS|K-RAS mutation|mutant|mutated|alteration|positive
    signs: RAS mutation|mutant|mutated
    kinds: KRAS G12C|G12D|G12V
    opposites: KRAS|K-RAS|RAS wild-type|wildtype|WT
  BRAF mutation:
    names: BRAF|B-RAF mutation|mutant|mutated|alteration|positive
    signs: BRAF V600, BRAFV600, V600E
    opposites: BRAF wild-type|wildtype|WT
  BRCA mutation:
    names: BRCA|BRCA1|BRCA2|gBRCA mutation|mutant|mutated|variant|carrier|positive, gBRCAm, BRCAm
    signs: BRCA ... mutation|variant
    opposites: BRCA wild-type|wildtype|negative
  HER2-positive:
    names: HER2|ERBB2 positive|overexpression|overexpressing|amplification
    signs: HER2, HER2 neu, human epidermal growth factor receptor 2
    opposites: HER2 negative|low, triple negative
    except: HER2 targeted|targeting|directed|therapy|inhibitor|mutation|mutated|antibody, anti HER2
  MSI-high:
    names: MSI-H, microsatellite instability|unstable, dMMR, mismatch repair deficient|deficiency, MMR deficient
    opposites: microsatellite stable, MSS, pMMR, mismatch repair proficient
