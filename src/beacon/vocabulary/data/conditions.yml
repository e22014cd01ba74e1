# Common trial conditions other than cancers. cancers.yml explains the keys.
diseases:
  diabetes:
    names: diabetes mellitus, DM
    includes: type 1 diabetes, type 2 diabetes, gestational diabetes
    except: diabetes insipidus
  type 1 diabetes:
    names: type 1 diabetes mellitus, T1DM, T1D, DM1, type 1 DM, IDDM, insulin-dependent diabetes,
      insulin-dependent diabetes mellitus, juvenile|autoimmune diabetes, juvenile-onset diabetes, diabetes 1
    wider: diabetes, diabetes mellitus
    except: non-insulin dependent, type 2 insulin-dependent diabetes, myotonic DM1
  type 2 diabetes:
    names: type 2 diabetes mellitus, T2DM, T2D, DM2, DMT2, type 2 DM, NIDDM, non-insulin-dependent diabetes,
      adult-onset diabetes, diabetes 2, typeii diabetes, T2 diabetes
    wider: diabetes, diabetes mellitus
  gestational diabetes:
    names: GDM, gestational diabetes mellitus, pregnancy-induced diabetes
  prediabetes:
    kinds: impaired glucose tolerance, impaired fasting glucose, glucose intolerance
  obesity:
    names: obese, adiposity
  metabolic syndrome:
    names: insulin resistance syndrome
  dyslipidemia:
    names: hyperlipidemia, lipid disorder, hyperlipoproteinemia
    kinds: hypertriglyceridemia
    includes: hypercholesterolemia
  hypercholesterolemia:
    names: high|elevated cholesterol
    kinds: HeFH, HoFH
  hypothyroidism:
    names: underactive thyroid, myxedema
  polycystic ovary syndrome:
    names: PCOS, polycystic ovary, Stein-Leventhal
  osteoporosis:

  hypertension:
    names: high|elevated|raised blood pressure, HTN
    except: pulmonary|ocular|portal|intracranial|intraocular|abdominal|venous hypertension, anti hypertensive
  pulmonary hypertension:
    kinds: PAH, CTEPH, PPHN
  heart failure:
    names: CHF, HF, congestive heart failure, cardiac insufficiency|decompensation
    kinds: HFrEF, HFpEF, HFmrEF, ADHF, ventricular failure
  coronary artery disease:
    names: CAD, coronary disease, coronary heart disease, ischemic heart disease, IHD, myocardial ischemia,
      coronary arteriosclerosis|atherosclerosis|stenosis, atherosclerotic heart disease
    kinds: angina, coronary syndrome|occlusion, ACS
    includes: myocardial infarction
  myocardial infarction:
    names: heart attack|infarction, MI, AMI, myocardial infarct
    kinds: STEMI, NSTEMI
  atrial fibrillation:
    names: AF, AFib, a-fib, auricular fibrillation
    kinds: NVAF
  stroke:
    names: cerebrovascular|cerebro-vascular accident|event|insult, cerebral vascular accident, CVA, apoplexy, poststroke
    kinds: brain|lacunar infarction, intracerebral|cerebral hemorrhage
    except: heat stroke, stroke volume
  peripheral artery disease:
    names: PAD, PAOD, peripheral vascular disease, peripheral arterial occlusive disease
    kinds: intermittent claudication, limb ischemia
  venous thromboembolism:
    names: VTE
    kinds: venous thrombosis, DVT, pulmonary embolism|embolus|emboli|thromboembolism

  asthma:
    names: bronchial asthma
    kinds: status asthmaticus
  COPD:
    names: chronic obstructive lung|airway|airways|respiratory disease, chronic airflow|airway obstruction, COAD
    kinds: emphysema, chronic bronchitis, AECOPD
  cystic fibrosis:
    names: CF, mucoviscidosis
  pulmonary fibrosis:
    kinds: IPF, fibrosing alveolitis
  sleep apnea:
    names: sleep-disordered breathing
    kinds: OSA, OSAS, OSAHS
  pneumonia:
    kinds: bronchopneumonia, VAP
  acute respiratory distress syndrome:
    names: ARDS, adult respiratory distress syndrome, acute lung injury
  allergic rhinitis:
    names: hay fever, pollinosis, allergic rhinoconjunctivitis

  HIV:
    names: human immunodeficiency|immuno-deficiency|immune-deficiency virus, human immunodeficiency, HIV infection, HIV AIDS
    kinds: AIDS, acquired immunodeficiency|immune-deficiency|immuno-deficiency syndrome, PLWH, PLHIV
  hepatitis B:
    names: HBV, hep B, hepatitis B virus, hepatitis B infection
    kinds: CHB
  hepatitis C:
    names: HCV, hep C, hepatitis C virus, hepatitis C infection
  tuberculosis:
    names: TB, tuberculous
    kinds: LTBI, MDRTB
  COVID-19:
    names: COVID, SARS-CoV-2, sarscov2, 2019-nCoV, coronavirus, corona virus
  influenza:
    names: flu
    kinds: H1N1, H5N1, H3N2, H7N9
    except: haemophilus|hemophilus influenzae
  malaria:
    kinds: plasmodium, falciparum, vivax
  sepsis:
    names: septicemia
    kinds: septic shock, urosepsis
    except: septic arthritis
  urinary tract infection:
    names: UTI, cUTI, urinary infection
    kinds: pyelonephritis, acute|bacterial|recurrent|uncomplicated cystitis

  depression:
    names: depressive disorder
    kinds: dysthymia, TRD
    includes: major depressive disorder
    except: respiratory|ST|segment|marrow|CNS|myocardial|spreading depression, anti depressive
  major depressive disorder:
    names: MDD, major|unipolar depression
    kinds: treatment-resistant depression, TRD
  bipolar disorder:
    names: bipolar, manic depression
    kinds: mania, manic
    except: bipolar ... electrocautery|cautery|resection|ablation|radiofrequency|hemiarthroplasty|forceps
  schizophrenia:
  anxiety:
    names: anxiety disorder, anxious
    kinds: GAD, panic disorder, social phobia, agoraphobia
  PTSD:
    names: post-traumatic|posttraumatic stress, post-traumatic|posttraumatic stress disorder
  ADHD:
    names: attention deficit, attention deficit hyperactivity disorder, hyperkinetic disorder
  autism:
    names: autistic, autism spectrum disorder, ASD
    kinds: Asperger
    except: atrial septal defect ... ASD
  alcohol use disorder:
    names: alcoholism, alcohol abuse|dependence|addiction|misuse, alcohol-related disorder, AUD
    except: alcoholic hepatitis|liver|cirrhosis|steatohepatitis|pancreatitis, alcohol drinking|consumption|intake
  opioid use disorder:
    names: OUD, opioid|opiate|heroin abuse|dependence|addiction|misuse, opioid-related disorder
  insomnia:
    names: sleeplessness, sleep initiation maintenance disorder

  Alzheimer disease:
    names: Alzheimer, AD dementia
  dementia:
    names: major neurocognitive disorder
    kinds: Lewy body, frontotemporal lobar degeneration
    includes: Alzheimer disease
  Parkinson disease:
    names: Parkinson, paralysis agitans
    except: Wolff Parkinson
  multiple sclerosis:
    names: MS, disseminated sclerosis
    kinds: RRMS, SPMS, PPMS
  amyotrophic lateral sclerosis:
    names: ALS, Lou Gehrig, motor neuron|neurone disease
  epilepsy:
    names: seizure disorder
    kinds: seizure, status epilepticus, Dravet, Lennox-Gastaut, infantile spasm
    except: non-epileptic seizure
  migraine:
    names: migraineur
  traumatic brain injury:
    names: TBI, mTBI, head injury|trauma, brain|craniocerebral trauma
    kinds: concussion
  spinal cord injury:
    names: SCI, spinal cord trauma
    kinds: paraplegia, tetraplegia, quadriplegia
  low back pain:
    names: lower back pain, lumbago, LBP, CLBP, lumbar pain
  fibromyalgia:

  rheumatoid arthritis:
    names: RA
  osteoarthritis:
    names: OA, osteoarthrosis, osteo-arthritis, arthrosis, degenerative arthritis, degenerative joint disease
    kinds: gonarthrosis, coxarthrosis
  psoriatic arthritis:
    names: arthropathic psoriasis, psoriatic arthropathy
  ankylosing spondylitis:
    names: axial spondyloarthritis, axSpA, Bechterew
  gout:
    names: gouty
  lupus:
    names: systemic lupus erythematosus, lupus erythematosus, SLE
    except: lupus anticoagulant|vulgaris|pernio
  systemic sclerosis:
    names: scleroderma, SSc
  psoriasis:
  atopic dermatitis:
    names: eczema, atopic eczema
  inflammatory bowel disease:
    names: IBD
    includes: Crohn disease, ulcerative colitis
  Crohn disease:
    names: Crohn, regional enteritis|ileitis
  ulcerative colitis:
    names: UC, colitis ulcerosa
    kinds: ulcerative proctitis|pancolitis|proctosigmoiditis
  irritable bowel syndrome:
    names: IBS, irritable bowel|colon
  gastroesophageal reflux disease:
    names: GERD, GORD, gastroesophageal|esophageal|acid reflux
    kinds: reflux|erosive esophagitis, NERD
  celiac disease:
    names: celiac sprue, gluten enteropathy
  cirrhosis:
    names: liver cirrhosis
  fatty liver disease:
    names: fatty|steatotic liver, liver steatosis, NAFLD, MASLD, MAFLD, non-alcoholic fatty liver disease
    kinds: NASH, MASH, steatohepatitis
  chronic kidney disease:
    names: CKD, chronic kidney failure|insufficiency|impairment
    kinds: ESRD, ESKD, end-stage kidney disease|failure, diabetic kidney disease
  acute kidney injury:
    names: AKI, acute kidney failure|insufficiency
  benign prostatic hyperplasia:
    names: BPH, prostate hyperplasia|hypertrophy|enlargement
  endometriosis:
    kinds: endometrioma
  preeclampsia:
    names: pregnancy toxemia
  anemia:
  sickle cell disease:
    names: sickle cell, sickle cell anemia, SCD, HbSS
    except: sickle cell trait, sudden cardiac death ... SCD
  hemophilia:
  glaucoma:
    kinds: POAG
  macular degeneration:
    names: AMD, nAMD, wAMD, ARMD, age-related macular degeneration, age-related maculopathy
    kinds: geographic atrophy
  graft versus host disease:
    names: GVHD, aGVHD, cGVHD, graft versus|vs|v host
