pub fn vec_mult(p: &mut [f32], v1: &[f32], v2: &[f32]) {
    {
        if false {
            #[allow(
                clippy::needless_range_loop,
                clippy::manual_memcpy,
                clippy::manual_slice_fill
            )]
            for i in 0..p.len() {
                p[i] = v1[i] * v2[i];
            }
            #[allow(
                warnings,
                unused,
                nonstandard_style,
                unreachable_pub,
                unused_qualifications
            )] #[allow(dangerous_implicit_autorefs, clippy::undocumented_unsafe_blocks)]
            #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
            {
                {
                    use ::omp::__private::front::witness as __omp_skeleton;
                    let ref v1 = __omp_skeleton::Binding::<0u32>;
                    let ref v2 = __omp_skeleton::Binding::<1u32>;
                    let ref p = __omp_skeleton::Binding::<2u32>;
                    let ref i = __omp_skeleton::Binding::<3u32>;
                    {
                        {
                            {
                                {
                                    __omp_skeleton::resolves_to::<2u32>(&p);
                                    __omp_skeleton::resolves_to::<3u32>(&i);
                                    __omp_skeleton::resolves_to::<0u32>(&v1);
                                    __omp_skeleton::resolves_to::<3u32>(&i);
                                    __omp_skeleton::resolves_to::<1u32>(&v2);
                                    __omp_skeleton::resolves_to::<3u32>(&i);
                                }
                            }
                        }
                    }
                }
            };
        } else {
            #[allow(
                warnings,
                unused,
                nonstandard_style,
                unreachable_pub,
                unused_qualifications
            )] #[allow(dangerous_implicit_autorefs, clippy::undocumented_unsafe_blocks)]
            #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
            {
                use ::omp::__private::{
                    items::{Open as _, Unopenable as _},
                    runtime::{capture_checks::*, traversed::*},
                };
                let __omp_device: ::core::option::Option<
                    ::omp::__private::runtime::Device,
                > = ::core::option::Option::None;
                let __omp_enabled: bool = true;
                let __omp_shape = ::omp::__private::runtime::ShapeClauses {
                    num_teams: ::core::option::Option::None,
                    thread_limit: ::core::option::Option::None,
                    num_threads: ::core::option::Option::None,
                    schedule: ::core::option::Option::None,
                };
                match (::omp::__private::runtime::Axis::over(0..p.len())) {
                    __omp_axis_0_0 => {
                        let __omp_accumulators = ::omp::__private::runtime::Accumulators::NONE;
                        let __omp_view_0 = &v1;
                        let mut __omp_view_0 = ::omp::__private::runtime::Probe::new(
                                __omp_view_0,
                            )
                            .indexed();
                        let __omp_view_1 = &v2;
                        let mut __omp_view_1 = ::omp::__private::runtime::Probe::new(
                                __omp_view_1,
                            )
                            .indexed();
                        let __omp_written_flag_2 = ::omp::__private::runtime::WrittenPlace(
                                &p,
                            )
                            .plainly_indexed();
                        let mut __omp_view_2 = {
                            use ::omp::__private::runtime::{
                                Reborrow as _, Writable as _, WritableStruct as _,
                            };
                            __omp_written_flag_2
                                .unless_raised(p.reborrowed_by_a_marked_loop())
                                .array_written_by_a_marked_loop()
                        };
                        let __omp_shape_0 = __omp_view_0.shape();
                        let __omp_shape_1 = __omp_view_1.shape();
                        let __omp_shape_2 = __omp_view_2.shape();
                        let __omp_launch = ::omp::__private::runtime::Launch {
                            site: {
                                static __OMP_SITE: ::omp::__private::runtime::Site = ::omp::__private::runtime::Site {
                                    module: ::core::module_path!(),
                                    function: "vec_mult",
                                    file: "vec_mult.rs",
                                    line: 6u32,
                                    table: {
                                        use ::omp::__private::table::*;
                                        Table {
                                            axes: 1usize,
                                            nodes: &[Axis(0)],
                                            inner_loops: &[],
                                            accesses: &[
                                                Access {
                                                    array: 0u16,
                                                    path: &[Index(0)],
                                                    kind: Read,
                                                    conditional: false,
                                                    text: "v1[i]",
                                                    line: 7u32,
                                                },
                                                Access {
                                                    array: 1u16,
                                                    path: &[Index(0)],
                                                    kind: Read,
                                                    conditional: false,
                                                    text: "v2[i]",
                                                    line: 7u32,
                                                },
                                                Access {
                                                    array: 2u16,
                                                    path: &[Index(0)],
                                                    kind: Write,
                                                    conditional: false,
                                                    text: "p[i]",
                                                    line: 7u32,
                                                },
                                            ],
                                        }
                                    },
                                    raced: 3usize,
                                    is_vouched: false,
                                    unit_steps: &[true],
                                    captures: &[
                                        ::omp::__private::runtime::CaptureSite {
                                            name: "v1",
                                            array: ::core::option::Option::Some(0),
                                            written: false,
                                            reduced: ::core::option::Option::None,
                                        },
                                        ::omp::__private::runtime::CaptureSite {
                                            name: "v2",
                                            array: ::core::option::Option::Some(1),
                                            written: false,
                                            reduced: ::core::option::Option::None,
                                        },
                                        ::omp::__private::runtime::CaptureSite {
                                            name: "p",
                                            array: ::core::option::Option::Some(2),
                                            written: true,
                                            reduced: ::core::option::Option::None,
                                        },
                                    ],
                                    combiners: &[],
                                    scanned: &[],
                                    teams: false,
                                    inner_loops: &[],
                                    nowait: false,
                                    floats: ::omp::__private::runtime::FloatMode::Exact,
                                    memory: ::omp::__private::runtime::SiteMemory::new(),
                                };
                                &__OMP_SITE
                            },
                            numbers: ::omp::__private::table::Numbers {
                                axes: &[__omp_axis_0_0.planned()],
                                parameters: &[],
                                cast_sources: &[],
                                shapes: &[
                                    __omp_shape_0.lengths(),
                                    __omp_shape_1.lengths(),
                                    __omp_shape_2.lengths(),
                                ],
                                opaque: &[!(true), !(true), !(true)],
                            },
                            axis_types: &[__omp_axis_0_0.int_type()],
                            device: __omp_device,
                            enabled: __omp_enabled,
                            shape: __omp_shape,
                        };
                        let __omp_capture_flag = ::omp::__private::front::witness::slot();
                        __omp_written_flag_2.pass_on(__omp_capture_flag);
                        let __omp_erased = &mut [
                            ::omp::__private::front::gate::Gate::<
                                4294967295u32,
                                _,
                                _,
                            >(
                                    __omp_capture_flag,
                                    ::omp::__private::runtime::Offloaded(&mut __omp_view_0),
                                )
                                .checked_for_a_kernel(),
                            ::omp::__private::front::gate::Gate::<
                                4294967294u32,
                                _,
                                _,
                            >(
                                    __omp_capture_flag,
                                    ::omp::__private::runtime::Offloaded(&mut __omp_view_1),
                                )
                                .checked_for_a_kernel(),
                            ::omp::__private::front::gate::Gate::<
                                4294967293u32,
                                _,
                                _,
                            >(
                                    __omp_capture_flag,
                                    ::omp::__private::runtime::Offloaded(&mut __omp_view_2),
                                )
                                .checked_for_a_kernel(),
                        ];
                        let __omp_flag = __omp_capture_flag.next_flag();
                        let __omp_describe = (
                            {
                                use ::omp::__private::front::witness::{
                                    self as __omp_witness, methods::*,
                                };
                                let __omp_slot_1 = __omp_witness::slot::<_>();
                                let __omp_slot_2 = __omp_witness::slot::<_>();
                                let __omp_slot_3 = __omp_witness::slot::<_>();
                                let __omp_slot_4 = __omp_witness::slot::<_>();
                                let __omp_slot_5 = __omp_witness::slot::<_>();
                                if false {
                                    __omp_witness::never();
                                    let v1 = *__omp_capture_flag.unless_raised(&v1);
                                    let v2 = *__omp_capture_flag.unless_raised(&v2);
                                    let p = *__omp_capture_flag.unless_raised(&p);
                                    let i = (*__omp_witness::is(
                                        __omp_slot_1,
                                        &(__omp_axis_0_0.nth(0)),
                                    ));
                                    ({
                                        ({
                                            ((*(__omp_witness::left(
                                                __omp_slot_2,
                                                &*(p).indexed_in_a_kernel(),
                                            )))[(*(__omp_witness::right(__omp_slot_2, &i)))] = ((*(__omp_witness::left(
                                                __omp_slot_5,
                                                &(*(__omp_witness::left(
                                                    __omp_slot_3,
                                                    &*(v1).indexed_in_a_kernel(),
                                                )))[(*(__omp_witness::right(__omp_slot_3, &i)))],
                                            )))
                                                * (*(__omp_witness::right(
                                                    __omp_slot_5,
                                                    &(*(__omp_witness::left(
                                                        __omp_slot_4,
                                                        &*(v2).indexed_in_a_kernel(),
                                                    )))[(*(__omp_witness::right(__omp_slot_4, &i)))],
                                                )))));
                                        });
                                    });
                                }
                                __omp_witness::erase(
                                    &move || {
                                        {
                                            let __omp_flag_1 = __omp_witness::slot();
                                            let __omp_flag_0 = __omp_witness::slot();
                                            let __omp_flag_2 = __omp_witness::slot();
                                            if false {
                                                __omp_witness::never();
                                            }
                                            let __omp_description = ::omp::__private::front::Description {
                                                identity: ::core::option::Option::None,
                                                file: ::core::file!(),
                                                module: ::core::module_path!(),
                                                syntax: b"\x01\0\0\0\0\0\0\0\x01\0\0\0\0\0\x01\0\0\0\0\0\x1A\0\0\x01\0\0\0\0\0\0\0\x02\0\x1A\0\0\x01\0\0\0\0\0\0\0\x02\0\r\0\x06\0\x02\0\x02\0\0\0\x01\0\0\0\0\0\x02\0\0\0\x01\0\0\0\x02\0\x01\x02\0\0\0\x01\0\0\0\0\0\0\0\0\0\x07\0\0\0\n\0\x04\0\x06\0\x02\0\0\0\0\0\x01\0\0\0\0\0\x03\0\0\0\x04\0\0\0\x02\0\0\x07\0\0\0\x01\x06\0\x02\0\x01\0\0\0\x01\0\0\0\0\0\x05\0\0\0\x06\0\0\0\x02\0\0\x07\0\0\0\0\x01\x07\0\0\0\0\x07\0\0\0\x10\0\0\0\0\0\0\0\0\0\x10\0\0\0\0\0\0\0\0\0\x06\0\0\0\0\0\0\0\0\0\0\0\0\0",
                                                facts: ::std::vec::Vec::from(
                                                    &[
                                                        __omp_witness::Gate::<
                                                            1u32,
                                                            _,
                                                            _,
                                                        >(__omp_flag, __omp_witness::TypeOf(__omp_slot_1))
                                                            .checked_for_a_kernel(),
                                                        __omp_witness::Gate::<
                                                            2u32,
                                                            _,
                                                            _,
                                                        >(
                                                                __omp_flag_0,
                                                                __omp_witness::OperatorOf(
                                                                    __omp_witness::overload::IndexMut,
                                                                    __omp_slot_2,
                                                                ),
                                                            )
                                                            .checked_for_a_kernel(),
                                                        __omp_witness::overload::optional(
                                                                __omp_witness::overload::Index,
                                                                __omp_slot_2,
                                                            )
                                                            .optional_fact(),
                                                        __omp_witness::Gate::<
                                                            3u32,
                                                            _,
                                                            _,
                                                        >(
                                                                __omp_flag_1,
                                                                __omp_witness::OperatorOf(
                                                                    __omp_witness::overload::Index,
                                                                    __omp_slot_3,
                                                                ),
                                                            )
                                                            .checked_for_a_kernel(),
                                                        __omp_witness::overload::optional(
                                                                __omp_witness::overload::IndexMut,
                                                                __omp_slot_3,
                                                            )
                                                            .optional_fact(),
                                                        __omp_witness::Gate::<
                                                            4u32,
                                                            _,
                                                            _,
                                                        >(
                                                                __omp_flag_1,
                                                                __omp_witness::OperatorOf(
                                                                    __omp_witness::overload::Index,
                                                                    __omp_slot_4,
                                                                ),
                                                            )
                                                            .checked_for_a_kernel(),
                                                        __omp_witness::overload::optional(
                                                                __omp_witness::overload::IndexMut,
                                                                __omp_slot_4,
                                                            )
                                                            .optional_fact(),
                                                        __omp_witness::Gate::<
                                                            5u32,
                                                            _,
                                                            _,
                                                        >(
                                                                __omp_flag_2,
                                                                __omp_witness::OperatorOf(
                                                                    __omp_witness::overload::Mul,
                                                                    __omp_slot_5,
                                                                ),
                                                            )
                                                            .checked_for_a_kernel(),
                                                    ][..],
                                                ),
                                                overflow_checks: ::core::cfg!(debug_assertions),
                                                prints: false,
                                                calls_math: false,
                                                raise: |__omp_line, __omp_message| match __omp_line {
                                                    6u32 => __omp_witness::raise(__omp_message),
                                                    7u32 => __omp_witness::raise(__omp_message),
                                                    _ => __omp_witness::raise(__omp_message),
                                                },
                                            };
                                            if false {
                                                __omp_witness::never();
                                                __omp_witness::Gate::<
                                                    0,
                                                    _,
                                                    _,
                                                >(
                                                        __omp_flag_1,
                                                        __omp_witness::slot::<__omp_witness::Missing>(),
                                                    )
                                                    .quiet_if_empty();
                                                __omp_witness::Gate::<
                                                    0,
                                                    _,
                                                    _,
                                                >(
                                                        __omp_flag_0,
                                                        __omp_witness::slot::<__omp_witness::Missing>(),
                                                    )
                                                    .quiet_if_empty();
                                                __omp_witness::Gate::<
                                                    0,
                                                    _,
                                                    _,
                                                >(
                                                        __omp_flag_2,
                                                        __omp_witness::slot::<__omp_witness::Missing>(),
                                                    )
                                                    .quiet_if_empty();
                                                __omp_witness::Gate::<
                                                    0,
                                                    _,
                                                    _,
                                                >(
                                                        __omp_flag,
                                                        __omp_witness::slot::<__omp_witness::Missing>(),
                                                    )
                                                    .quiet_if_empty();
                                            }
                                            __omp_description
                                        }
                                    },
                                )
                            },
                            ::core::option::Option::None,
                        );
                        let mut __omp_placement = unsafe {
                            __omp_flag
                                .unless_raised(__omp_launch)
                                .on_target(__omp_accumulators, __omp_describe, __omp_erased)
                        };
                        __omp_placement.is_straight();
                        let () = __omp_placement
                            .finish(
                                [__omp_view_2.output(2usize)],
                                (__omp_axis_0_0, __omp_view_0, __omp_view_1, __omp_view_2),
                                #[inline(always)]
                                |
                                    [__omp_counter_0],
                                    (__omp_axis_0_0, __omp_view_0, __omp_view_1, __omp_view_2),
                                    (),
                                    __omp_iteration|
                                {
                                    let __omp_axis_value_0 = __omp_axis_0_0
                                        .nth_consecutive(__omp_counter_0);
                                    let __omp_predicted_axis_0 = ::omp::__private::runtime::Predicted::of(
                                        ::omp::__private::runtime::Probe::new(&__omp_axis_value_0)
                                            .integer(),
                                    );
                                    let __omp_view_2 = __omp_view_2
                                        .through(__omp_iteration.windows[0usize]);
                                    use ::core::iter::Iterator as _;
                                    use ::omp::__private::runtime::{
                                        OwnSubscript as _, Unheld as _,
                                        route::{OwnNested as _, PlainRecord as _},
                                    };
                                    let __omp_elements_0_2 = unsafe {
                                        __omp_view_0.subscripts(__omp_iteration.unconditional)
                                    };
                                    let __omp_elements_1_2 = unsafe {
                                        __omp_view_1.subscripts(__omp_iteration.unconditional)
                                    };
                                    let i = __omp_axis_value_0;
                                    {
                                        {
                                            (match __omp_view_2
                                                .typed(
                                                    (*(match (__omp_elements_0_2)
                                                        .at(i)
                                                        .resolve(
                                                            if ::core::cfg!(debug_assertions) {
                                                                ::omp::__private::runtime::Prediction::Unknown
                                                            } else {
                                                                ::omp::__private::runtime::Prediction::Index(
                                                                    __omp_predicted_axis_0,
                                                                )
                                                            },
                                                        )
                                                    {
                                                        (__omp_base, __omp_subscript) => {
                                                            &(__omp_base)[(__omp_subscript)]
                                                        }
                                                    }))
                                                        * (*(match (__omp_elements_1_2)
                                                            .at(i)
                                                            .resolve(
                                                                if ::core::cfg!(debug_assertions) {
                                                                    ::omp::__private::runtime::Prediction::Unknown
                                                                } else {
                                                                    ::omp::__private::runtime::Prediction::Index(
                                                                        __omp_predicted_axis_0,
                                                                    )
                                                                },
                                                            )
                                                        {
                                                            (__omp_base, __omp_subscript) => {
                                                                &(__omp_base)[(__omp_subscript)]
                                                            }
                                                        })),
                                                )
                                            {
                                                __omp_stored => {
                                                    (match match (i,) {
                                                        (__omp_subscript_0,) => {
                                                            unsafe {
                                                                __omp_view_2
                                                                    .at(
                                                                        __omp_subscript_0,
                                                                        __omp_iteration.unconditional,
                                                                        [
                                                                            ::omp::__private::runtime::Prediction::Index(
                                                                                __omp_predicted_axis_0,
                                                                            ),
                                                                        ],
                                                                    )
                                                            }
                                                        }
                                                    } {
                                                        __omp_element => unsafe { __omp_view_2.slot(__omp_element) }
                                                    })
                                                        .store(__omp_stored)
                                                }
                                            });
                                        };
                                    };
                                    if !__omp_iteration.is_first_pass {
                                        __omp_view_2.confirm_stored()
                                    }
                                    ::omp::__private::runtime::EndOfIteration
                                },
                            );
                    }
                }
            };
        }
    }
}
